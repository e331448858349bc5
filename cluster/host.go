package cluster

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/mailbox"
)

// hosting is the set of named actors on a node.
type hosting struct {
	// total is their load. leaving counts the released ones whose records are still being written.
	total, leaving atomic.Int64

	mu     sync.Mutex
	leases map[*lease]struct{}
	spread int
	shut   bool
}

func (h *hosting) add(l *lease) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.shut {
		return false
	}
	h.leases[l] = struct{}{}
	if l.route.kind.Spread {
		h.spread++
	}
	return true
}

func (h *hosting) remove(l *lease) {
	h.total.Add(-int64(l.load))
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.leases, l)
	if l.route.kind.Spread {
		h.spread--
	}
}

// shutDoor makes add fail from now on.
func (h *hosting) shutDoor() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.shut = true
}

func (h *hosting) isShut() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.shut
}

func (h *hosting) all() []*lease {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.leases))
}

func (h *hosting) load() (total, spread int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return int(h.total.Load()), h.spread
}

func (n *incarnation) Hosted() []string {
	var names []string
	for _, l := range n.hosting.all() {
		names = append(names, l.Name())
	}
	slices.Sort(names)
	return names
}

func (n *incarnation) Crash(name string) {
	if l := n.leaseOf(name); l != nil {
		l.stop(crashed)
	}
}

func (n *incarnation) leaseOf(name string) *lease {
	r := n.routes.find(name)
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.lease
}

func (n *incarnation) abandonAll() {
	n.hosting.shutDoor()
	for _, l := range n.hosting.all() {
		l.Abandon()
	}
}

func (n *incarnation) awaitStopped() {
	timeout := time.NewTimer(stopTimeout)
	defer timeout.Stop()
	for _, l := range n.hosting.all() {
		select {
		case <-l.stopped:
		case <-timeout.C:
			n.logger.Warn("an actor does not stop", "actor", l.Name())
			return
		}
	}
}

// host starts the route's actor, unless the node is stopping. It needs the route's lock.
func (r *route) host(revision uint64) (started bool) {
	n := r.node
	rest := settleTime
	if r.goal.deliberate {
		rest = coolDown
	}
	l := &lease{route: r, revision: revision, movable: time.Now().Add(rest), stopped: make(chan struct{})}
	options := mailbox.Options{Limit: maxWaiting, Stats: n.config.Stats, Name: r.name}
	// The lease joins the set once it has a process and before the actor can run.
	n.system.Root.Spawn(mailbox.Props(func() actor.Actor { return &shell{lease: l} }, options).Configure(
		actor.WithOnInit(func(ctx actor.Context) {
			l.pid = ctx.Self()
			l.process, _ = n.system.ProcessRegistry.GetLocal(l.pid.Id)
			l.hosted = n.hosting.add(l)
		}),
	))
	if !l.hosted {
		l.over = true
		l.process.Stop(l.pid)
		return false
	}
	r.lease = l
	return true
}

// vacate decides what becomes of the name of an actor that has stopped.
func (r *route) vacate(l *lease) {
	r.mu.Lock()
	defer r.unlock()
	defer close(l.stopped)
	r.lease = nil
	switch l.ending {
	case released:
		r.goal.own, r.goal.handOver, r.goal.leaving = l.revision, l.handOver, true
		r.node.hosting.leaving.Add(1)
	case crashed:
		r.goal.own, r.goal.start = l.revision, true
		fallthrough
	case abandoned:
		l.handOver.end(errors.New("it stopped without saving"))
	}
	r.node.hosting.remove(l)
	if r.goal.own != 0 || len(r.waiting) > 0 {
		r.beginSettling(0)
	}
}

// shell stands between a named actor and its mailbox.
type shell struct {
	lease *lease
	actor actor.Actor
}

func (s *shell) Receive(ctx actor.Context) {
	l := s.lease
	if !l.hosted {
		return
	}
	switch ctx.Message().(type) {
	case *actor.Stopping:
		l.update(func() { l.over = true })
		l.route.node.gate.stand()
	case *actor.Stopped:
		defer l.route.vacate(l)
	default:
		if !l.route.node.gate.pass() || !s.admit(ctx.Message()) {
			return
		}
	}
	if s.actor != nil {
		s.actor.Receive(ctx)
	}
}

// admit notes what the actor is about to hear, and says whether that still holds.
func (s *shell) admit(message any) (holds bool) {
	l := s.lease
	switch message.(type) {
	case *actor.Started:
		s.actor = l.route.kind.New(l)
	case clustered.Held:
		l.update(func() {
			l.heldOwed--
			holds = l.held && l.heldOwed == 0
		})
		return holds
	case clustered.HandOver:
		l.update(func() {
			if holds = l.handOver != nil; holds {
				l.handOver.heard = true
			}
		})
		return holds
	}
	return true
}
