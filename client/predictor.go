package client

import (
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"
)

// Predictor shows the effect of the player's inputs at once, a round trip before the server does.
// It replays the inputs that the shard has yet to apply over the player's entity in the newest
// snapshot, so the server's word always wins. It is safe from any goroutine.
type Predictor[I proto.Message] struct {
	client *Client
	step   func(self *Entity, input I, seconds float64)

	mu        sync.Mutex
	unapplied []numbered[I]
}

type numbered[I any] struct {
	number uint32
	input  I
}

// NewPredictor returns a Predictor for inputs of one type. step must change self as the scene's
// input handler does in a tick of that many seconds. It is called again and again for the same
// input, so it must change nothing else.
func NewPredictor[I proto.Message](c *Client, step func(self *Entity, input I, seconds float64)) *Predictor[I] {
	return &Predictor[I]{client: c, step: step}
}

// Input is Client.Input, and keeps a copy of the input to replay.
func (p *Predictor[I]) Input(input I) (number uint32, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if number, err = p.client.Input(input); err != nil {
		return 0, err
	}
	if len(p.unapplied) == maxPredicted {
		p.unapplied = slices.Delete(p.unapplied, 0, 1)
	}
	p.unapplied = append(p.unapplied, numbered[I]{number, proto.CloneOf(input)})
	return number, nil
}

// Self returns the player's entity as it will be once the shard has applied every input so far.
func (p *Predictor[I]) Self() Entity {
	p.mu.Lock()
	self, applied, tickRate := p.client.authority()
	p.unapplied = slices.DeleteFunc(p.unapplied, func(n numbered[I]) bool { return n.number <= applied })
	replay := slices.Clone(p.unapplied)
	p.mu.Unlock()

	for _, n := range replay {
		p.step(&self, n.input, 1/float64(tickRate))
	}
	return self
}

// authority returns the player's newest entity, and the last input that is in it or never will be.
func (c *Client) authority() (self Entity, applied uint32, tickRate int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.shown
	return t.self(), max(t.newest().lastInput, t.firstInput-1), t.view.TickRate
}
