// Package clustered owns the words that package cluster shares with the actors that it runs and the
// node that joins it. They are kept here so that they are no part of a game's API.
package clustered

import (
	"context"
	"errors"

	"github.com/asynkron/protoactor-go/actor"
)

// Node is one incarnation of a process in the cluster. Its methods are safe from any goroutine.
type Node interface {
	// System returns the node's actor system.
	System() *actor.ActorSystem
	// Address is the node's name and incarnation, as in the PIDs of its actors.
	Address() string
	// Name is the node's name.
	Name() string
	// Members returns the members at the last poll, this node among them, sorted by name.
	Members() []Member
	// Isolated says that the node's heartbeats have not committed for about two seconds. Its actors go
	// on, and can be reached from this node.
	Isolated() bool
	// Evicted is closed when the node finds that it is no longer a member, because it was evicted or NATS
	// was wiped. Its named actors get only Stopping and Stopped after that. Close it and Join afresh.
	Evicted() <-chan struct{}
	// Notify has an actor on this node get Changed until it stops. Named actors get it anyway.
	Notify(pid *actor.PID)
	// Hosted returns the names of the actors that run on this node, sorted.
	Hosted() []string
	// Owner returns the live node that a named actor's record names. Unless that is this node, the answer
	// may be a moment old.
	Owner(ctx context.Context, name string) (Member, bool, error)
	// Move hands an actor that runs on this node to another. It returns once the owner record names that
	// node. If the context ends first, the move may still happen.
	Move(ctx context.Context, name, toNode string) error
	// StartDraining makes the node take no more actors, and tells the others. It returns whether any of
	// them does take actors. While none does, this node still starts those that it needs, until Drain.
	StartDraining(ctx context.Context) (hasPeers bool)
	// Drain hands over every named actor, the Spread ones first. With no peer to take them, they save and
	// stop. It keeps asking until the context ends, and then names those that have not saved.
	Drain(ctx context.Context) error
	// Leave removes the node from the cluster and closes it. Actors that are still here stop with no save,
	// so Drain comes first.
	Leave(ctx context.Context)
	// Close drops everything at once, as a crash would, and stops every actor of the node's system.
	Close()
	// Crash stops an actor on this node with no save, and starts it afresh. It is for tests.
	Crash(name string)
	// Pause is SIGSTOP for tests, and resume is SIGCONT. In between, heartbeats, mail to and from other
	// nodes, and named actors stand still. The node is not told: it finds out from its clock.
	Pause() (resume func())
}

// Member is a node of the cluster.
type Member struct {
	Name, Address string
	// UDP and HTTP are where clients reach it.
	UDP, HTTP string
	// Load is the sum of what its actors gave Lease.SetLoad.
	Load     int
	Draining bool
}

// Changed tells an actor that mail may have been lost, so that it checks its peers: a node left or was
// lost, or some node's link to NATS broke or came back. Several changes close together come as one.
type Changed struct {
	// Isolated is what Node.Isolated returns.
	Isolated bool
}

// Essential keeps a full mailbox from dropping the message.
func (Changed) Essential() {}

// ErrRefused is in the error of a Join that trying again will not mend: the cluster has a live node
// with this name, another game or another key.
var ErrRefused = errors.New("cannot join the cluster")
