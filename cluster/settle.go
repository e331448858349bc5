package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
)

var errNoTaker = errors.New("no node takes actors")

// goal is what settling a route is to achieve, beyond a place for its waiting mail, and what is
// already known of the owner record.
type goal struct {
	// start has the actor run even if no mail waits. deliberate says that a Move sent it here.
	start, deliberate bool
	// handOver is set when the actor has just left this node to run on another.
	handOver *handOver
	// leaving is set while a drain must wait for the record to stop naming this node.
	leaving bool
	// own is a revision at which the record named this node, which saves a read, or 0.
	own uint64
	// floor is a revision that the record has reached. A read below it is stale.
	floor uint64
	// offered is the node that this one last tried to write in the record.
	offered string
}

// beginSettling needs the route's lock.
func (r *route) beginSettling(hops uint64) {
	r.settling = true
	r.node.routes.lookups.Add(1)
	var delay time.Duration
	if hops > 2 {
		delay = time.Duration(min(hops, maxHops)) * hopDelay
	}
	go r.settle(delay)
}

// settle brings the owner record and the route into agreement. Finding an owner, claiming, taking
// over from the dead, handing over and letting go are all this one loop, so each recovers in the same
// way from a stale read or a lost reply: it reads again and decides again.
func (r *route) settle(delay time.Duration) {
	n := r.node
	defer n.routes.lookups.Add(-1)
	ctx, cancel := context.WithTimeout(n.life, lookupTimeout)
	defer cancel()
	err := errOver
	for tries := 0; sleep(ctx, delay) && n.gate.pass(); tries++ {
		if err = r.try(ctx, tries); err == nil {
			return
		}
		delay = backoff(tries)
	}

	r.mu.Lock()
	defer r.unlock()
	for range r.dequeue(&r.waiting) {
		if n.life.Err() == nil {
			n.drop(noOwner, "name", r.name, "error", err)
		}
	}
	r.settled(fmt.Errorf("its owner record could not be written: %w", err))
}

// try returns nil once the route is settled.
func (r *route) try(ctx context.Context, tries int) error {
	n, key := r.node, ownerKey(r.name)
	holder, revision, err := r.readOwner(ctx, key, tries)
	if err != nil {
		return err
	}
	if holder != n.address {
		if alive, err := n.members.alive(ctx, holder); err != nil {
			return err
		} else if alive {
			return r.settleAt(holder, revision)
		}
	}

	if holder == n.address && r.isUnwanted() {
		// Whoever sent it may be draining too. On an old view, the two would toss it to and fro.
		if err := n.members.refresh(ctx); err != nil {
			return err
		}
	}
	var written uint64
	target := r.choose(holder == n.address)
	switch {
	case target != "":
		written, err = n.owners.swap(ctx, key, encode(ownerRecord{Address: target}), revision)
	case revision != 0:
		err = n.owners.remove(ctx, key, revision)
	}
	if errors.Is(err, bus.ErrConflict) {
		r.mu.Lock()
		r.goal.floor = max(r.goal.floor, revision+1)
		r.mu.Unlock()
	}
	if err != nil {
		return err
	}
	return r.settleAt(target, written)
}

// readOwner returns zero values if there is no record.
func (r *route) readOwner(ctx context.Context, key string, tries int) (holder string, revision uint64, err error) {
	r.mu.Lock()
	if tries > staleTries {
		r.goal.floor = 0
	}
	own, floor := r.goal.own, r.goal.floor
	r.goal.own = 0
	r.mu.Unlock()
	if own != 0 {
		return r.node.address, own, nil
	}
	entry, err := r.node.owners.get(ctx, key)
	switch {
	case errors.Is(err, bus.ErrNotFound):
		return "", 0, nil
	case err == nil && entry.Revision < floor:
		return "", 0, errStale
	}
	return addressIn(entry), entry.Revision, err
}

// isUnwanted says whether the actor was given to this node although it drains.
func (r *route) isUnwanted() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.node.draining.Load() && r.goal.handOver == nil && (r.goal.start || len(r.waiting) > 0)
}

// choose says which node should run an actor that no other has, or returns "" for none.
func (r *route) choose(mine bool) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	n, h := r.node, r.goal.handOver
	if h == nil && !r.goal.start && len(r.waiting) == 0 {
		return ""
	}
	current := n.members.view()
	var target string
	if m, ok := current.find(h.target()); ok && current.takes(m, r.kindName) {
		target = m.Address
	} else if !n.draining.Load() && (mine || !r.kind.Spread) {
		target = n.address
	} else if target = n.place(r, h); target == "" && !n.hosting.isShut() {
		target = n.address // It drains, but it has no peer and has not begun to stop.
	}
	r.goal.offered = target
	return target
}

// settleAt acts on a record that names an address, or on there being none.
func (r *route) settleAt(address string, revision uint64) error {
	r.mu.Lock()
	defer r.unlock()
	n, h := r.node, r.goal.handOver
	switch address {
	case "":
		r.endHandOver(errNoTaker)
		if len(r.waiting) > 0 || r.goal.own != 0 {
			return errNoTaker
		}
		r.settled(nil)

	case n.address:
		if !r.host(revision) {
			r.goal.own = revision
			return errNoTaker
		}
		r.settled(errors.New("it was started here again, because the other node no longer takes actors"))

	default:
		if revision < r.goal.floor || !n.members.view().has(address) {
			return errStale
		}
		r.owner = address
		var failure error
		if h != nil || r.goal.offered == address {
			n.tell(address, letter{kind: adopt, to: r.name, number: revision, deliberate: h.deliberate()})
		}
		if h != nil {
			n.tellPeers(letter{kind: moved, to: r.name, address: address})
			r.announceMove()
			if h.to != address {
				failure = fmt.Errorf("it went to node %q instead", clustered.NodeName(address))
			}
		}
		r.settled(failure)
	}
	return nil
}

// settled needs the route's lock. The outcome is that of the hand-over, if there is one.
func (r *route) settled(outcome error) {
	r.settling = false
	r.passWaiting()
	r.endHandOver(outcome)
	r.goal = goal{}
}

func (r *route) endHandOver(outcome error) {
	r.goal.handOver.end(outcome)
	if r.goal.leaving {
		r.node.hosting.leaving.Add(-1)
	}
	r.goal.handOver, r.goal.leaving = nil, false
}
