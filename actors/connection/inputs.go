package connection

import (
	"sync"

	"github.com/waystone-engine/waystone/internal/snapshot"
)

// takeInputs passes on the inputs of a packet that are new and meant for the player's place.
func (c *connection) takeInputs(body []byte) error {
	inputs, err := snapshot.ReadInputs(body)
	if err != nil || c.relay == nil || !c.views.takesInputs(inputs.View) {
		return err
	}
	own := &c.views.own
	for number, data := range inputs.All() {
		if number <= c.lastInput {
			continue
		}
		c.lastInput = number
		if !c.inputs.take(c.now, 1) {
			c.countDropped("input_rate")
			continue
		}
		c.relay.addInput(snapshot.Input{Entity: own.entity, Run: own.run, Login: c.character.login, Number: number, Data: data})
	}
	return nil
}

// batch is the inputs that wait to go to a relay's shard.
type batch struct {
	// mu is held while sending too, so that batches go in order.
	mu       sync.Mutex
	inputs   *snapshot.Inputs
	lastSize int
}

// addInput is safe from any goroutine.
func (r *relay) addInput(input snapshot.Input) {
	b := &r.inputs
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.inputs == nil {
		r.gateway.batches.add(r)
	} else if b.inputs.Append(input) {
		return
	}
	r.sendInputs()
	b.inputs = snapshot.NewInputs(b.lastSize)
	b.inputs.Append(input)
}

// sendInputs needs r.inputs.mu.
func (r *relay) sendInputs() {
	if b := &r.inputs; b.inputs != nil {
		b.lastSize = b.inputs.Size()
		r.gateway.root.Send(r.shard, b.inputs)
		b.inputs = nil
	}
}

// batches lists the relays that have inputs waiting. The end of a transport's round sends them.
// So does each sweep, for the sake of a packet whose connection was busy until the round was over.
type batches struct {
	mu             sync.Mutex
	waiting, spare []*relay
}

func (b *batches) add(r *relay) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.waiting = append(b.waiting, r)
}

func (b *batches) flush() {
	b.mu.Lock()
	relays := b.waiting
	if len(relays) == 0 {
		b.mu.Unlock()
		return
	}
	b.waiting, b.spare = b.spare, nil
	b.mu.Unlock()

	for _, r := range relays {
		r.inputs.mu.Lock()
		r.sendInputs()
		r.inputs.mu.Unlock()
	}
	clear(relays)

	b.mu.Lock()
	defer b.mu.Unlock()
	b.spare = relays[:0]
}
