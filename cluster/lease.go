package cluster

import (
	"errors"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// HandOver asks a named actor to go. It answers in its own time with Lease.Hold, and after Held with
// Lease.Release or Lease.Resume.
type HandOver struct{}

// Held follows Lease.Hold, after the last mail to the actor's name.
type Held struct{}

// Rechecked follows Lease.Recheck if the actor is still this node's.
type Rechecked struct{}

// Essential keeps a full mailbox from dropping the message.
func (HandOver) Essential() {}

// Essential keeps a full mailbox from dropping the message.
func (Held) Essential() {}

// Essential keeps a full mailbox from dropping the message.
func (Rechecked) Essential() {}

// Lease is one life of a named actor on this node. Mail to its name and to its own PID both reach it.
// No method blocks, and none does anything once the actor has been told to stop.
type Lease struct {
	route   *route
	pid     *actor.PID
	process actor.Process
	// hosted is false if the node began to stop just before the actor could start.
	hosted bool
	// movable is when rebalancing may first move the actor.
	movable time.Time
	stopped chan struct{}

	// The route's lock guards the rest.
	revision uint64
	load     int
	held     bool
	// heldOwed counts the Held in the mailbox. Only the last is true.
	heldOwed int
	handOver *handOver
	// declined is when the actor last cancelled a hand-over.
	declined time.Time
	// recheckWanted is set from a call of Recheck until a write begins that will answer it.
	recheckWanted, rechecking bool
	over                      bool
	ending                    ending
}

// ending is what becomes of an actor's name once it has stopped.
type ending int

const (
	abandoned ending = iota
	released
	crashed
)

// Name is the actor's name, as "kind/name".
func (l *Lease) Name() string { return l.route.name }

// Node is the name of the node that it runs on.
func (l *Lease) Node() string { return l.route.node.Name() }

// Draining says whether that node is draining.
func (l *Lease) Draining() bool { return l.route.node.draining.Load() }

// SetLoad says how much of its node the actor takes, such as its number of players.
func (l *Lease) SetLoad(load int) {
	l.update(func() {
		load = max(0, load)
		l.route.node.hosting.total.Add(int64(load - l.load))
		l.load = load
	})
}

// Hold makes mail to the actor's name wait in the node. Mail to its own PID still flows.
func (l *Lease) Hold() {
	l.update(func() {
		l.held = true
		l.heldOwed++
		l.post(Held{})
	})
}

// Resume undoes Hold, and cancels a hand-over that the actor has heard of. A drain asks again later.
func (l *Lease) Resume() {
	l.update(func() {
		if l.handOver != nil && l.handOver.heard {
			l.handOver.end(errors.New("it could not save, and stays where it is"))
			l.handOver, l.declined = nil, time.Now()
		}
		l.held = false
		l.route.passWaiting()
	})
}

// Release stops an actor that has saved. After a HandOver it is started on another node; otherwise it
// rests until its next mail. Mail that has waited since Hold follows it, in order.
func (l *Lease) Release() { l.stop(released) }

// Abandon stops an actor that may no longer be this node's. The next mail finds out whose it is.
func (l *Lease) Abandon() { l.stop(abandoned) }

// Recheck finds out whether the actor is still this node's, by a write, because a read may be stale.
// It tries until it knows. Then the actor gets Rechecked, or is abandoned.
func (l *Lease) Recheck() {
	l.update(func() {
		l.recheckWanted = true
		if !l.rechecking {
			l.rechecking = true
			go l.recheck()
		}
	})
}

func (l *Lease) recheck() {
	n := l.route.node
	record := encode(ownerRecord{Address: n.address})
	for tries := 0; n.gate.pass(); {
		var revision uint64
		l.update(func() {
			if l.rechecking = l.recheckWanted; l.rechecking {
				revision, l.recheckWanted = l.revision, false
			}
		})
		if revision == 0 {
			return
		}
		revision, err := n.rewrite(n.life, n.owners, ownerKey(l.Name()), record, revision)
		switch {
		case err == nil:
			l.update(func() {
				if l.revision = revision; !l.recheckWanted {
					l.post(Rechecked{})
				}
			})
		case errors.Is(err, errLost):
			l.Abandon()
		default:
			l.update(func() { l.recheckWanted = true })
			sleep(n.life, backoff(tries))
			tries++
		}
	}
}

// update makes a change under the route's lock, unless the lease is over.
func (l *Lease) update(change func()) {
	l.route.mu.Lock()
	defer l.route.mu.Unlock()
	if !l.over {
		change()
	}
}

func (l *Lease) stop(how ending) {
	l.update(func() {
		l.over, l.ending = true, how
		l.process.Stop(l.pid)
	})
}

// open says whether mail to the name goes into the mailbox. It needs the route's lock.
func (l *Lease) open() bool { return !l.held && !l.over }

func (l *Lease) post(message any) { l.process.SendUserMessage(l.pid, message) }
