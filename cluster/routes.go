package cluster

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// routes holds a route for each name that the node hosts, looks up or has lately sent to. Its lock is
// never held together with a route's.
type routes struct {
	mu     sync.RWMutex
	byName map[string]*route

	// waiting counts the mail in all routes' queues, and lookups the routes that are settling.
	waiting, lookups atomic.Int64
	markers          atomic.Uint64
}

func (t *routes) find(name string) *route {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.byName[name]
}

// some returns up to a number of routes, which differ from call to call.
func (t *routes) some(limit int) []*route {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if limit >= len(t.byName) {
		return slices.Collect(maps.Values(t.byName))
	}
	var found []*route
	for _, r := range t.byName {
		if found = append(found, r); len(found) == limit {
			break
		}
	}
	return found
}

// add returns the route that has the name afterwards, or nil if there is no room.
func (t *routes) add(r *route) *route {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName[r.name] == nil && len(t.byName) < maxRoutes {
		t.byName[r.name] = r
	}
	return t.byName[r.name]
}

func (t *routes) remove(r *route) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName[r.name] == r {
		delete(t.byName, r.name)
	}
}

// lockRoute returns a name's route, locked. If there can be none, it counts a drop and returns nil.
func (n *incarnation) lockRoute(name string) *route {
	for {
		r := n.routes.find(name)
		if r == nil {
			if r = n.addRoute(name); r == nil {
				return nil
			}
		}
		r.mu.Lock()
		if !r.forgotten {
			r.used = true
			return r
		}
		r.unlock()
	}
}

func (n *incarnation) addRoute(name string) *route {
	kindName, _, ok := splitName(name)
	if !ok {
		n.drop(badName, "name", strings.ToValidUTF8(name[:min(len(name), maxName)], "?"))
		return nil
	}
	kind, ok := n.config.Kinds[kindName]
	if !ok {
		n.drop(unknownKind, "name", name)
		return nil
	}
	fresh := &route{node: n, name: name, kindName: kindName, kind: kind}
	if r := n.routes.add(fresh); r != nil {
		return r
	}
	n.eachRoute(routeProbes, func(r *route) { r.owner = "" })
	r := n.routes.add(fresh)
	if r == nil {
		n.drop(tooManyOpen)
	}
	return r
}

// eachRoute visits up to a number of routes, each under its lock.
func (n *incarnation) eachRoute(limit int, visit func(*route)) {
	for _, r := range n.routes.some(limit) {
		r.mu.Lock()
		visit(r)
		r.unlock()
	}
}

// forgetOwner makes the next mail for each actor of an ended node look for its owner afresh.
func (n *incarnation) forgetOwner(address string) {
	n.eachRoute(maxRoutes, func(r *route) {
		if r.owner == address {
			r.owner, r.sent = "", false
		}
	})
}

// forgetUnused drops the cached owners that nothing has used since the last call.
func (n *incarnation) forgetUnused() {
	n.eachRoute(maxRoutes, func(r *route) {
		if !r.used {
			r.owner, r.sent = "", false
		}
		r.used = false
	})
}
