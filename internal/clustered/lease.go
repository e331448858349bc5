package clustered

import "github.com/asynkron/protoactor-go/actor"

// Kind is a sort of named actor.
type Kind struct {
	// New makes the actor, on the actor's own goroutine.
	New func(Lease) actor.Actor
	// Spread places a new actor on the least loaded node, and lets it be moved to even out the load.
	// Any other starts on the node that first sends to it.
	Spread bool
}

// Lease is one life of a named actor on this node. Mail to its name and to its own PID both reach it.
// No method blocks, and none does anything once the actor has been told to stop.
type Lease interface {
	// Name is the actor's name, as "kind/name".
	Name() string
	// Node is the name of the node that it runs on.
	Node() string
	// Draining says whether that node is draining.
	Draining() bool
	// SetLoad says how much of its node the actor takes, such as its number of players.
	SetLoad(load int)
	// Hold makes mail to the actor's name wait in the node. Mail to its own PID still flows.
	Hold()
	// Resume undoes Hold, and cancels a hand-over that the actor has heard of. A drain asks again later.
	Resume()
	// Release stops an actor that has saved. After a HandOver it is started on another node; otherwise it
	// rests until its next mail. Mail that has waited since Hold follows it, in order.
	Release()
	// Abandon stops an actor that may no longer be this node's. The next mail finds out whose it is.
	Abandon()
	// Recheck finds out whether the actor is still this node's, by a write, because a read may be stale.
	// It tries until it knows. Then the actor gets Rechecked, or is abandoned.
	Recheck()
}

// HandOver asks a named actor to go. It answers in its own time with Lease.Hold, and after Held with
// Lease.Release or Lease.Resume.
type HandOver struct{}

// Held follows Lease.Hold, after the last mail to the actor's name.
type Held struct{}

// Rechecked follows Lease.Recheck if the actor is still this node's.
type Rechecked struct{}

// Essential keeps a full mailbox from dropping the message.
func (HandOver) Essential() {}

// Essential keeps a full mailbox from dropping the message.
func (Held) Essential() {}

// Essential keeps a full mailbox from dropping the message.
func (Rechecked) Essential() {}
