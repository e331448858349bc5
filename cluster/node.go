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

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

var errOver = errors.New("this node has left the cluster")

// incarnation implements clustered.Node, which describes its methods.
type incarnation struct {
	config     clustered.Config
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

func newNode(config clustered.Config) *incarnation {
	n := &incarnation{config: config, address: newAddress(config.Name), logger: config.Logger, evicted: make(chan struct{}), changed: newSignal()}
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
	n.hosting.leases = map[*lease]struct{}{}
	n.charges.byActor = map[string]charge{}
	n.listeners.byID = map[string]*actor.PID{}
	n.orphans.Store(true)
	return n
}

// run starts the goroutines of a node that has joined.
func (n *incarnation) run() {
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

func (n *incarnation) System() *actor.ActorSystem { return n.system }

func (n *incarnation) Address() string { return n.address }

func (n *incarnation) Name() string { return n.config.Name }

func (n *incarnation) Members() []clustered.Member {
	var members []clustered.Member
	for _, m := range n.members.view().members {
		members = append(members, m.public())
	}
	return members
}

func (n *incarnation) Isolated() bool { return n.members.isolated.Load() }

func (n *incarnation) Evicted() <-chan struct{} { return n.evicted }

func (n *incarnation) evict() {
	n.logger.Warn("this node was evicted, or NATS has lost its records: it drops all its actors")
	n.end()
	close(n.evicted)
}

func (n *incarnation) Close() {
	n.closing.Do(func() {
		n.end()
		n.stopEveryActor()
		n.system.Shutdown()
	})
	n.awaitStopped()
}

func (n *incarnation) announce(kind stats.EventKind) {
	n.config.Stats.Events.Announce(kind, stats.Fields{"node": n.config.Name})
}
