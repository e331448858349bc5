package cluster

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/waystone-engine/waystone/internal/stats"
)

var errOver = errors.New("this node has left the cluster")

// Node is one incarnation of a process in the cluster. Its methods are safe from any goroutine.
type Node struct {
	config     Config
	address    string
	logger     hclog.Logger
	complaints rate.Sometimes
	system     *actor.ActorSystem

	life    context.Context
	end     func()
	cancels []func()
	evicted chan struct{}
	closing sync.Once

	gate      gate
	members   *membership
	heartbeat heartbeat
	// stopBeating returns once the heartbeat's goroutine has ended.
	stopBeating func()

	outbox  outbox
	owners  timedBucket
	routes  routes
	hosting hosting
	charges charges

	changed   signal
	listeners listeners
	draining  atomic.Bool
	// orphans is set while the owners bucket may hold records of an ended node.
	orphans atomic.Bool
}

func newNode(config Config) *Node {
	n := &Node{config: config, address: newAddress(config.Name), logger: config.Logger, evicted: make(chan struct{}), changed: newSignal()}
	n.complaints.Interval = complaintInterval
	life, cancel := context.WithCancel(context.Background())
	n.life = life
	n.end = sync.OnceFunc(func() {
		cancel()
		for _, unsubscribe := range n.cancels {
			unsubscribe()
		}
		n.abandonAll()
	})
	n.system = n.newSystem()
	n.members = newMembership(n)
	n.heartbeat = heartbeat{membership: n.members, stirred: map[string]uint64{}}
	n.gate.life, n.gate.born, n.gate.onShut = life, time.Now(), n.members.hurry.raise
	n.outbox.wake, n.outbox.open = newSignal(), map[string]int{}
	n.owners = timedBucket{bucket: config.Owners, gate: &n.gate, slots: make(chan struct{}, maxOwnerCalls)}
	n.routes.byName = map[string]*route{}
	n.hosting.leases = map[*Lease]struct{}{}
	n.charges.byActor = map[string]charge{}
	n.listeners.byID = map[string]*actor.PID{}
	n.orphans.Store(true)
	return n
}

// run starts the goroutines of a node that has joined.
func (n *Node) run() {
	n.gate.open()
	ctx, cancel := context.WithCancel(n.life)
	var beating sync.WaitGroup
	n.stopBeating = func() {
		cancel()
		beating.Wait()
	}
	beating.Go(func() { n.heartbeat.run(ctx) })
	go n.members.pulse()
	go n.publish()
	go n.spreadChanges()
	go n.rebalance()
	go n.tidy()
}

// System returns the node's actor system.
func (n *Node) System() *actor.ActorSystem { return n.system }

// Address is the node's name and incarnation, as in the PIDs of its actors.
func (n *Node) Address() string { return n.address }

// Name is the node's name.
func (n *Node) Name() string { return n.config.Name }

// Members returns the members at the last poll, this node among them, sorted by name.
func (n *Node) Members() []Member {
	var members []Member
	for _, m := range n.members.view().members {
		members = append(members, m.public())
	}
	return members
}

// Isolated says that the node's heartbeats have not committed for about two seconds. Its actors go
// on, and can be reached from this node.
func (n *Node) Isolated() bool { return n.members.isolated.Load() }

// Evicted is closed when the node finds that it is no longer a member, because it was evicted or NATS
// was wiped. Its named actors get only Stopping and Stopped after that. Close it and Join afresh.
func (n *Node) Evicted() <-chan struct{} { return n.evicted }

func (n *Node) evict() {
	n.logger.Warn("this node was evicted, or NATS has lost its records: it drops all its actors")
	n.end()
	close(n.evicted)
}

// Close drops everything at once, as a crash would, and stops every actor of the node's system.
func (n *Node) Close() {
	n.closing.Do(func() {
		n.end()
		n.stopEveryActor()
		n.system.Shutdown()
	})
	n.awaitStopped()
}

func (n *Node) announce(kind stats.EventKind) {
	n.config.Stats.Events.Announce(kind, stats.Fields{"node": n.config.Name})
}
