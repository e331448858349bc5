package world

import (
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// Address names a character, a shard, a gameplay actor or a group, wherever it runs: its kind, a
// slash, and its name. It is plain text, so a state or a message can hold it.
type Address string

// Character returns the address of the character with an id.
func Character(id string) Address { return Address(messages.KindCharacter + "/" + id) }

// Group returns the address of a group, to which events can be sent.
func Group(name string) Address { return Address(messages.KindGroup + "/" + name) }

// Kind is "character", "shard", "group", "backend", or the name of a kind of gameplay actor.
func (a Address) Kind() string {
	kind, _ := script.Split(string(a))
	return kind
}

// Name is the address without its kind: for a character, its id.
func (a Address) Name() string {
	_, name := script.Split(string(a))
	return name
}

// Context is what every handler can do, whether it belongs to a shard, a character or a gameplay actor.
//
// What a handler sends goes out after it returns, and only if it succeeds. A method returns an
// error when a message is too large, or its recipient has no handler for it. That fails the
// handler even if it ignores the error, except for a shard's tick, input, enter and leave handlers,
// which cannot fail and must check.
type Context script.Handle

func (c Context) script() *script.Script { return script.Handle(c).Script() }

// Self is the address of the actor that is running.
func (c Context) Self() Address { return Address(c.script().Self) }

// Now is the time at which the handler was called, to the millisecond. A replay repeats it.
func (c Context) Now() time.Time { return c.script().Now }

// Rand is the actor's random numbers. They are saved with it and a replay repeats them, so they
// are not fit for secrets.
func (c Context) Rand() *rand.Rand { return c.script().Rand }

// Post sends a message that takes effect exactly once, even if its recipient is offline. It is
// saved in one transaction with this actor's state. Use it for anything of value.
func (c Context) Post(to Address, message proto.Message) error {
	return c.script().Post(string(to), message)
}

// Tell sends a message that arrives at most once, with no save on the way.
func (c Context) Tell(to Address, message proto.Message) error {
	return c.script().Tell(string(to), message)
}

// After sets a timer: a post to this actor that is due after a delay. It replaces any timer with the same key.
func (c Context) After(key string, delay time.Duration, message proto.Message) error {
	return c.script().After(key, delay, message)
}

// Cancel removes the timer with a key, if there is one.
func (c Context) Cancel(key string) { c.script().Later(func(shell script.Shell) { shell.Cancel(key) }) }

// Emit sends an event to a character's player, or to those of a group. Players who are offline miss it.
func (c Context) Emit(to Address, event proto.Message) error {
	return c.script().Emit(string(to), event)
}

// Reply sets the answer to the command or ask that is being handled.
func (c Context) Reply(message proto.Message) { c.script().Reply(message) }

// Logf writes a line to the node's log.
func (c Context) Logf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	c.script().Later(func(shell script.Shell) { shell.Log(text) })
}
