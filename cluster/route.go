package cluster

import (
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/clustered"
)

// mail is a message on its way to a name, or a marker, which has no message.
type mail struct {
	message any
	marker  uint64
	// origin is the node of its sender, and hops the links crossed since. Both are zero on that node.
	origin string
	hops   uint64
}

// route is what one node knows of one name. At most one of lease, owner and settling is set: the actor
// is here, or is thought to be at another node, or a goroutine is finding out. All methods need mu, and
// none runs an actor on the caller's goroutine.
//
// When an actor moves, mail that was sent to its last node is forwarded, and mail sent straight to the
// new one could overtake that. So this node's senders are parked, and a marker is sent the old way.
// When the marker has reached the actor, all that went before it has too.
type route struct {
	node     *incarnation
	name     string
	kindName string
	kind     clustered.Kind

	mu       sync.Mutex
	lease    *lease
	owner    string
	settling bool
	goal     goal
	// waiting is the mail that cannot be passed on yet.
	waiting []mail

	// sent says that this node's own mail has gone to owner.
	sent bool
	// marker is the one that parked waits for, or 0.
	marker     uint64
	parked     []mail
	markerWait *time.Timer

	used      bool
	forgotten bool
}

// unlock also removes the route from its table once it holds nothing.
func (r *route) unlock() {
	empty := r.lease == nil && r.owner == "" && !r.settling && r.marker == 0
	r.forgotten = empty
	r.mu.Unlock()
	if empty {
		r.node.routes.remove(r)
	}
}

// send takes mail from this node.
func (r *route) send(m mail) {
	if r.marker != 0 {
		r.parked = r.enqueue(r.parked, m)
		return
	}
	r.pass(m)
}

// arrive takes mail from another node. If that was forwarded already, caches disagree, and only the
// owner record can say which is right.
func (r *route) arrive(m mail) {
	if m.hops > 1 && r.owner != "" && m.message != nil {
		r.redirect("")
	}
	r.pass(m)
}

func (r *route) pass(m mail) {
	switch {
	case r.lease != nil && r.lease.open():
		if m.message == nil {
			r.answer(m)
		} else {
			r.lease.post(m.message)
		}
	case r.owner != "":
		r.forward(m)
	case r.lease != nil || r.settling:
		r.waiting = r.enqueue(r.waiting, m)
	case m.message == nil:
		r.answer(m) // Nothing is ahead of the marker.
	case r.node.routes.lookups.Load() >= maxLookups:
		r.node.drop(tooManyOpen)
	default:
		r.waiting = r.enqueue(r.waiting, m)
		r.beginSettling(m.hops)
	}
}

func (r *route) enqueue(queue []mail, m mail) []mail {
	if len(queue) >= maxWaiting || r.node.routes.waiting.Load() >= maxWaitingInAll {
		r.node.drop(queueFull, "name", r.name)
		return queue
	}
	r.node.routes.waiting.Add(1)
	return append(queue, m)
}

// dequeue empties a queue and returns what it held.
func (r *route) dequeue(queue *[]mail) []mail {
	taken := *queue
	*queue = nil
	r.node.routes.waiting.Add(-int64(len(taken)))
	return taken
}

func (r *route) passWaiting() {
	for _, m := range r.dequeue(&r.waiting) {
		r.pass(m)
	}
}

func (r *route) forward(m mail) {
	n := r.node
	l := letter{kind: toName, to: r.name, address: m.origin, number: m.marker, hops: m.hops + 1}
	switch {
	case m.hops >= maxHops:
		n.drop(tooManyHops, "name", r.name)
	case m.message == nil:
		l.kind = marker
		n.tell(r.owner, l)
	default:
		n.post(r.owner, l, m.message)
		r.sent = r.sent || m.hops == 0
		if m.hops == 1 {
			n.tell(m.origin, letter{kind: moved, to: r.name, address: r.owner})
		}
	}
}

// redirect replaces the cached owner. With an address that is not another member's, the next mail
// looks it up.
func (r *route) redirect(address string) {
	n := r.node
	if r.sent && r.owner != "" && r.marker == 0 {
		number := n.routes.markers.Add(1)
		r.marker = number
		r.forward(mail{marker: number})
		r.markerWait = time.AfterFunc(flushTimeout, func() {
			r.mu.Lock()
			defer r.unlock()
			r.unpark(number)
		})
	}
	r.owner, r.sent = "", false
	if address != n.address && n.members.view().has(address) {
		r.owner = address
	}
}

func (r *route) answer(m mail) {
	if m.origin == r.node.address {
		r.unpark(m.marker)
	} else {
		r.node.tell(m.origin, letter{kind: flushed, to: r.name, number: m.marker})
	}
}

func (r *route) unpark(number uint64) {
	if r.marker != number || number == 0 {
		return
	}
	r.marker = 0
	r.markerWait.Stop()
	for _, m := range r.dequeue(&r.parked) {
		r.pass(m)
	}
}

// adopt starts an actor whose owner record another node has given to this one.
func (r *route) adopt(revision uint64, deliberate bool) {
	if r.lease != nil && !r.lease.over || revision < r.goal.floor {
		return
	}
	r.redirect("")
	r.goal.start, r.goal.deliberate = true, deliberate
	r.goal.own, r.goal.floor = revision, revision
	if r.lease == nil && !r.settling {
		r.beginSettling(0)
	}
}
