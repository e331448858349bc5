package bots

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
)

// Scenario is one way to play a game.
type Scenario struct {
	// Name is what --scenario takes.
	Name string
	// Summary is one line for --help.
	Summary string
	// New makes the brain of one bot, once the bot is connected. Several bots may be in it at once.
	New func(*Bot) Brain
}

// Brain decides what one bot does. Any of its functions may be nil. They never run at the same
// time as each other or as the bot's result callbacks, so the state that they share needs no lock.
type Brain struct {
	// Spawned returns more fields for the journal's "spawned" line.
	Spawned func(client.Spawn) map[string]any
	// Join takes the bot to where it plays, and may block. The duration starts when all have joined.
	Join func(ctx context.Context, b *Bot) error
	// Tick is called once a tick for the duration, and should send one input. It must not block:
	// all bots share its goroutine.
	Tick func(*Bot)
	// OnEvent is given each event of the game, before the next Tick. It must not block.
	OnEvent func(*Bot, proto.Message)
}

// OnResult is given what client.Call.Wait returns, before a later Tick. It must not block.
type OnResult func(reply proto.Message, err error)

// Bot is one player of a run. Use it only from its brain's functions and result callbacks.
type Bot struct {
	// Client is the bot's connection. Commands that are sent on it directly are not counted.
	Client *client.Client
	// Index is the bot's place in the run, from 0 to Count-1.
	Index, Count int
	// Rand gives the same numbers for the same Config.Seed and Index.
	Rand *rand.Rand
	// Elapsed and Remaining divide the run's duration at this tick.
	Elapsed, Remaining time.Duration

	run      *run
	brain    Brain
	calls    []awaited
	tickRate atomic.Int64

	mu     sync.Mutex // Events come from the client's goroutine.
	events []proto.Message
}

type awaited struct {
	call *client.Call
	then OnResult
}

// NameOf returns the character of the bot with the given index.
func (b *Bot) NameOf(index int) string { return b.run.config.nameOf(index) }

// Command is client.Client.Command with its outcome counted. then may be nil.
func (b *Bot) Command(m proto.Message, then OnResult) {
	b.calls = append(b.calls, awaited{b.Client.Command(m), then})
}

// CommandTo is client.Client.CommandTo with its outcome counted. then may be nil.
func (b *Bot) CommandTo(actor string, m proto.Message, then OnResult) {
	b.calls = append(b.calls, awaited{b.Client.CommandTo(actor, m), then})
}

// Claim is client.Client.Claim, counted as a claim and as a command. then may be nil.
func (b *Bot) Claim(seen *client.Picture, m proto.Message, then OnResult) {
	b.run.tally.claims.Add(1)
	b.calls = append(b.calls, awaited{b.Client.Claim(seen, m), then})
}

// Hit counts a claim in which the server found what the bot had aimed at.
func (b *Bot) Hit() { b.run.tally.hits.Add(1) }

func (b *Bot) queueEvent(event proto.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.events) == maxEvents {
		b.run.tally.eventsDropped.Add(1)
		return
	}
	b.events = append(b.events, event)
}

// catchUp gives the brain the events and results that have come since the last time.
func (b *Bot) catchUp() {
	b.mu.Lock()
	events := b.events
	b.events = nil
	b.mu.Unlock()
	if b.brain.OnEvent != nil {
		for _, event := range events {
			b.brain.OnEvent(b, event)
		}
	}

	// A callback may add calls. They stay at the end, and wait for the next time.
	kept, before := 0, len(b.calls)
	for i := range before {
		if waiting := b.calls[i]; !b.settle(waiting) {
			b.calls[kept] = waiting
			kept++
		}
	}
	b.calls = append(b.calls[:kept], b.calls[before:]...)
}

// settle counts a call and runs its callback, if it has ended.
func (b *Bot) settle(a awaited) bool {
	select {
	case <-a.call.Done():
	default:
		return false
	}
	reply, err := a.call.Wait(context.Background())
	switch tally := &b.run.tally; {
	case err == nil:
		tally.done.Add(1)
	case errors.Is(err, client.ErrUnknown):
		tally.unknown.Add(1)
	default: // Refused, or never sent: either way it had no effect.
		tally.refused.Add(1)
	}
	if a.then != nil {
		a.then(reply, err)
	}
	return true
}
