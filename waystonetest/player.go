package waystonetest

import (
	"context"
	"math"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Player is a logged-in guest: a client, with methods that wait. Close logs it out.
type Player struct {
	*client.Client
	world *World

	mu     sync.Mutex
	events []proto.Message
}

// Join logs a guest in, and returns once it has spawned.
func (w *World) Join(name string) *Player {
	w.t.Helper()
	p, err := w.TryJoin(name)
	w.must(err)
	return p
}

// TryJoin is Join for a login that the game may refuse.
func (w *World) TryJoin(name string) (_ *Player, err error) {
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	p := &Player{world: w}
	p.Client, err = client.Connect(ctx, client.Options{URLs: []string{rig.Balancer}, Guest: name, Network: w.rig, OnEvent: p.keep})
	if err != nil {
		return nil, err
	}
	w.players = append(w.players, p)
	return p, nil
}

func (p *Player) keep(event proto.Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.events = append(p.events, event)
}

// Address is that of the player's character.
func (p *Player) Address() world.Address { return world.Character(p.Character()) }

// Shard is the address of the shard that the player is in.
func (p *Player) Shard() world.Address {
	return world.Address(messages.KindShard + "/" + p.View().Shard)
}

// Hold sends an input once a tick for a time, as if a key were held, and waits until the player sees what came of it.
func (p *Player) Hold(input proto.Message, d time.Duration) {
	p.world.t.Helper()
	view, start := p.View(), time.Now()
	var last uint32
	for tick := range int(math.Round(d.Seconds() * float64(view.TickRate))) {
		var err error
		last, err = p.Input(input)
		p.world.must(err)
		time.Sleep(time.Until(start.Add(time.Duration(tick+1) * time.Second / time.Duration(view.TickRate))))
	}
	// The last input may be lost for good, so the wait has an end.
	for end := time.Now().Add(time.Second); p.Latest().LastInput < last && time.Now().Before(end); {
		p.world.Advance(pollEvery)
	}
}

// Do sends a command to the player's character or shard, and returns its outcome as [client.Call.Wait] does.
func (p *Player) Do(command proto.Message) (reply proto.Message, err error) {
	return p.wait(p.Command(command))
}

// DoAt is Do for a command to a gameplay actor.
func (p *Player) DoAt(actor world.Address, command proto.Message) (reply proto.Message, err error) {
	return p.wait(p.CommandTo(string(actor), command))
}

func (p *Player) wait(call *client.Call) (proto.Message, error) {
	ctx, cancel := context.WithTimeout(p.world.t.Context(), patience)
	defer cancel()
	return call.Wait(ctx)
}

// Events returns the events of type E that a player has had, oldest first.
func Events[E proto.Message](p *Player) (events []E) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, event := range p.events {
		if typed, ok := event.(E); ok {
			events = append(events, typed)
		}
	}
	return events
}

// Sheet returns a player's sheet as its client has it now.
func Sheet[C proto.Message](p *Player) C {
	p.world.t.Helper()
	var none C
	sheet := none.ProtoReflect().New().Interface()
	p.world.must(p.Sheet(sheet))
	return sheet.(C)
}
