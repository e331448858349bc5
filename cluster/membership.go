package cluster

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// membership is what the rest of a node knows of the members, and asks of the heartbeat.
type membership struct {
	node   *incarnation
	bucket timedBucket
	kinds  []string
	// hurry asks for a heartbeat now.
	hurry signal

	latest    atomic.Pointer[view]
	committed atomic.Pointer[time.Time]
	isolated  atomic.Bool
	losses    atomic.Uint64

	mu sync.Mutex
	// gone holds addresses that have ended. One never comes back.
	gone map[string]bool
	// next is the round that callers of refresh wait for, which has not begun.
	next *round
	// unaware holds the peers that have not yet seen this node leave.
	unaware map[string]bool
}

// round is one heartbeat and the poll after it.
type round struct {
	done chan struct{}
	err  error
}

func (m *membership) view() *view { return m.latest.Load() }

// record is what the node says of itself now.
func (m *membership) record() memberRecord {
	n := m.node
	load, spread := n.hosting.load()
	return memberRecord{
		Address: n.address, Game: n.config.Game, Keys: n.config.KeyIDs(), Kinds: m.kinds,
		UDP: n.config.UDP, HTTP: n.config.HTTP,
		Load: load, Spread: spread, Draining: n.draining.Load(), Losses: m.losses.Load(),
	}
}

// refresh waits for a heartbeat that begins after this call, and for a view that is at least as new.
func (m *membership) refresh(ctx context.Context) error {
	m.mu.Lock()
	if m.next == nil {
		m.next = &round{done: make(chan struct{})}
	}
	r := m.next
	m.mu.Unlock()
	m.hurry.raise()
	select {
	case <-r.done:
		return r.err
	case <-ctx.Done():
		return ctx.Err()
	case <-m.node.life.Done():
		return errOver
	}
}

// alive says whether an address that was read from a record is a member's. One that is not in the
// view may have joined since, but it did so before it was written in that record: a view from after
// this call settles it.
func (m *membership) alive(ctx context.Context, address string) (bool, error) {
	if m.view().has(address) {
		return true, nil
	}
	m.mu.Lock()
	gone := m.gone[address]
	m.mu.Unlock()
	if gone || !isAddress(address) {
		return false, nil
	}
	if err := m.refresh(ctx); err != nil {
		return false, err
	}
	if m.view().has(address) {
		return true, nil
	}
	m.bury(address)
	return false, nil
}

func (m *membership) bury(address string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.gone) >= maxGone {
		clear(m.gone)
	}
	m.gone[address] = true
}

// install makes a view the latest, and acts on how it differs from the last.
func (m *membership) install(next *view) {
	n := m.node
	for _, old := range m.latest.Swap(next).members {
		switch current, ok := next.find(old.Address); {
		case !ok:
			m.bury(old.Address)
			n.forgetOwner(old.Address)
			n.tell(old.Address, letter{kind: goodbye})
			n.orphans.Store(true)
			n.changed.raise()
		case current.Losses != old.Losses && old.Address != n.address:
			n.changed.raise()
		}
	}
}

// noteLoss has the actors of this node, and through the next heartbeat those of all, check their peers.
func (m *membership) noteLoss() {
	m.losses.Add(1)
	m.hurry.raise()
	m.node.changed.raise()
}

// expectGoodbyes notes who has yet to learn that this node is leaving, and returns a count of them.
func (m *membership) expectGoodbyes() (left func() int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unaware = map[string]bool{}
	for _, peer := range m.view().members {
		if peer.Address != m.node.address {
			m.unaware[peer.Address] = true
		}
	}
	return func() int {
		m.mu.Lock()
		defer m.mu.Unlock()
		return len(m.unaware)
	}
}

func (m *membership) noteGoodbye(from string) {
	m.mu.Lock()
	delete(m.unaware, from)
	m.mu.Unlock()
	m.hurry.raise() // If the node is not leaving, it was evicted.
}

// pulse keeps the gate open while the process runs, and notices isolation. It never waits for NATS.
func (m *membership) pulse() {
	n := m.node
	ticker := time.NewTicker(pulseInterval)
	defer ticker.Stop()
	for n.gate.stand() {
		if n.gate.check() == nil && time.Since(*m.committed.Load()) >= isolateAfter && !m.isolated.Swap(true) {
			n.logger.Warn("this node is isolated: its heartbeats do not reach NATS")
			n.changed.raise()
		}
		select {
		case <-ticker.C:
		case <-n.life.Done():
		}
	}
}

func newMembership(n *incarnation) *membership {
	m := &membership{
		node:   n,
		bucket: timedBucket{bucket: n.config.Members, gate: &n.gate},
		kinds:  slices.Sorted(maps.Keys(n.config.Kinds)),
		hurry:  newSignal(),
		gone:   map[string]bool{},
	}
	m.latest.Store(&view{})
	return m
}
