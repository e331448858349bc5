package cluster

import (
	"cmp"
	"context"
	"slices"
	"time"
)

// rebalance moves one actor at a time off this node while it is the most loaded.
func (n *incarnation) rebalance() {
	for uneven := false; sleep(n.life, rebalanceInterval) && n.gate.pass(); {
		l, target := n.bestMove()
		if l != nil && uneven {
			ctx, cancel := context.WithTimeout(n.life, moveTimeout)
			if err := n.handTo(ctx, l, target); err != nil {
				n.logger.Debug("could not move an actor to even out the load", "actor", l.Name(), "error", err)
			}
			cancel()
		}
		uneven = l != nil && !uneven
	}
}

// bestMove returns the actor whose move would leave the smallest gap, or nil if none is worth it.
func (n *incarnation) bestMove() (best *lease, target string) {
	members := n.members.view().members
	busiest := slices.MaxFunc(members, func(a, b member) int { return cmp.Compare(a.Load, b.Load) })
	if len(members) < 2 || busiest.Address != n.address || n.Isolated() || n.draining.Load() ||
		slices.ContainsFunc(members, func(m member) bool { return m.Draining }) {
		return nil, ""
	}
	now, smallest := time.Now(), 0
	for _, l := range n.hosting.all() {
		if !l.route.kind.Spread || now.Before(l.movable) {
			continue
		}
		load, takers := 0, n.takers(l.route.kindName)
		l.update(func() {
			if l.open() && l.handOver == nil && now.Sub(l.declined) >= coolDown {
				load = l.load
			}
		})
		if len(takers) == 0 {
			continue
		}
		idlest := leastLoaded(takers, n.address)
		gap, worth := gapAfterMove(busiest, idlest, load)
		if worth && idlest.Address != n.address && (best == nil || gap < smallest || gap == smallest && l.Name() < best.Name()) {
			best, target, smallest = l, idlest.Address, gap
		}
	}
	return best, target
}

// gapAfterMove says what moving a load would leave between two nodes, and whether that is worth a pause
// for its players. It is if the gap is a fifth of the busier node's load, the move is not trifling,
// and it falls well short of turning the gap round. That last rule makes each move lower the sum of
// the squares of the loads, so steady loads come to rest.
func gapAfterMove(from, to member, load int) (gap int, worth bool) {
	gap = from.Load - to.Load
	trifling := 20*load < gap && 2*load*from.Spread < from.Load
	return max(gap-2*load, 2*load-gap), load > 0 && 5*gap >= from.Load && !trifling && 3*load <= 2*gap
}
