package cluster

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"sync"
	"time"
)

// charges are the placements that heartbeats may not show yet. Without them, a burst of new actors
// would all go to one node.
type charges struct {
	mu      sync.Mutex
	byActor map[string]charge
}

type charge struct {
	address string
	load    int
	at      time.Time
}

// takers returns the members that can be given an actor of a kind, with this node's figures as they are now.
func (n *incarnation) takers(kind string) []member {
	current := n.members.view()
	var takers []member
	for _, m := range current.members {
		if m.Address == n.address {
			m.Load, m.Spread = n.hosting.load()
			m.Draining = n.draining.Load()
		}
		if current.takes(m, kind) {
			takers = append(takers, m)
		}
	}
	return takers
}

// place chooses the node for an actor, or returns "" if none takes it.
func (n *incarnation) place(r *route, h *handOver) string {
	takers := n.takers(r.kindName)
	if len(takers) == 0 {
		return ""
	}
	if !r.kind.Spread {
		return takers[crc32.ChecksumIEEE([]byte(r.name))%uint32(len(takers))].Address
	}
	load := typicalLoad(takers)
	if h != nil {
		load = max(1, h.load)
	}
	return n.charges.place(time.Now(), r.name, load, n.address, takers)
}

// place charges an actor to the least loaded of the takers, whose figures it changes.
func (c *charges) place(now time.Time, name string, load int, self string, takers []member) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.byActor, func(actor string, old charge) bool { return actor == name || now.Sub(old.at) >= chargeLife })
	for _, recent := range c.byActor {
		if at := slices.IndexFunc(takers, func(m member) bool { return m.Address == recent.address }); at >= 0 {
			takers[at].Load += recent.load
		}
	}
	address := leastLoaded(takers, self).Address
	if len(c.byActor) < maxLookups {
		c.byActor[name] = charge{address, load, now}
	}
	return address
}

// typicalLoad is the guess at what a new actor will come to weigh.
func typicalLoad(members []member) int {
	var load, actors int
	for _, m := range members {
		load, actors = load+m.Load, actors+m.Spread
	}
	return max(1, load/max(1, actors))
}

// leastLoaded breaks a tie by the number of actors, and then in favour of self, which saves a hop.
func leastLoaded(members []member, self string) member {
	far := func(m member) int {
		if m.Address == self {
			return 0
		}
		return 1
	}
	return slices.MinFunc(members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.Load, b.Load), cmp.Compare(a.Spread, b.Spread), cmp.Compare(far(a), far(b)))
	})
}
