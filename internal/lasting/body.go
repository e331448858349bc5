// Package lasting is the one mechanism under characters, shards and gameplay actors. It loads an
// actor under a new epoch, saves it, carries its posts, notices and asks, runs each command once,
// hands it to another node, and reloads it after a panic. What is particular to a kind is its Body.
package lasting

import (
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Env is what all lasting actors of a node share.
type Env struct {
	Game   *script.Game
	Stats  *stats.Node
	Logger hclog.Logger
	// Clock is time.Now, except in a test of clocks that disagree.
	Clock func() time.Time
}

// Spec describes one kind of lasting actor.
type Spec struct {
	Env
	// Start makes the body from what was loaded. It is called again after a panic.
	Start func(*Host, Loaded) (Body, error)
	// Waypoints has the load read the waypoints of the character with the actor's name.
	Waypoints bool
	// SaveAfter is how long a change of state waits for a save that nothing else asks for. With 0
	// it waits for ever.
	SaveAfter time.Duration
	// SaveGap is the least time between the starts of two saves.
	SaveGap time.Duration
	// IdleAfter is how long the actor stays once it has nothing to do.
	IdleAfter time.Duration

	// warned holds when each of the few texts of Warn was last logged.
	warned sync.Map
}

// Loaded is what the store had.
type Loaded struct {
	Record        *messages.Record
	SchemaVersion uint32
	Pages         []*messages.Page
	Erased        bool
	// Handover is nil unless the last owner stopped as planned.
	Handover *messages.Handover
}

// Reason is why an actor is being saved.
type Reason int

// The reasons for a save.
const (
	// Running means that the actor goes on.
	Running Reason = iota
	// Moving means that it goes on elsewhere, or when the cluster is next started.
	Moving
	// Idle means that it stops because nobody needs it.
	Idle
)

// Body is the part of a lasting actor that its kind supplies. Its methods never block.
type Body interface {
	// Script is the game's state and handlers.
	Script() *script.Script
	// Receive takes every message that the host does not.
	Receive(message any)
	// Call passes a call to the game's handler. ErrLater leaves a command unanswered for now.
	Call(*messages.Call) (reply proto.Message, err error)
	// Notice takes each notice for the actor, once and in order.
	Notice(*messages.Notice)
	// Advance does whatever is due. It follows every message, and returns when it is next needed.
	Advance() (next time.Time)
	// Capture adds the body to a save. It may return a function that finishes the record off the actor.
	Capture(*messages.Save, *messages.Record, Reason) (finish func())
	// Busy reports whether the actor must stay although no mail comes.
	Busy() bool
	// Settled reports whether all that the body writes by other means than a save is confirmed.
	Settled() bool
	// Stop is called once, when the actor stops or is reloaded.
	Stop()
}
