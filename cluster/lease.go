package cluster

import (
	"errors"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
)

// lease implements clustered.Lease, which describes its methods.
type lease struct {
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

func (l *lease) Name() string { return l.route.name }

func (l *lease) Node() string { return l.route.node.Name() }

func (l *lease) Draining() bool { return l.route.node.draining.Load() }

func (l *lease) SetLoad(load int) {
	l.update(func() {
		load = max(0, load)
		l.route.node.hosting.total.Add(int64(load - l.load))
		l.load = load
	})
}

func (l *lease) Hold() {
	l.update(func() {
		l.held = true
		l.heldOwed++
		l.post(clustered.Held{})
	})
}

func (l *lease) Resume() {
	l.update(func() {
		if l.handOver != nil && l.handOver.heard {
			l.handOver.end(errors.New("it could not save, and stays where it is"))
			l.handOver, l.declined = nil, time.Now()
		}
		l.held = false
		l.route.passWaiting()
	})
}

func (l *lease) Release() { l.stop(released) }

func (l *lease) Abandon() { l.stop(abandoned) }

func (l *lease) Recheck() {
	l.update(func() {
		l.recheckWanted = true
		if !l.rechecking {
			l.rechecking = true
			go l.recheck()
		}
	})
}

func (l *lease) recheck() {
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
					l.post(clustered.Rechecked{})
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
func (l *lease) update(change func()) {
	l.route.mu.Lock()
	defer l.route.mu.Unlock()
	if !l.over {
		change()
	}
}

func (l *lease) stop(how ending) {
	l.update(func() {
		l.over, l.ending = true, how
		l.process.Stop(l.pid)
	})
}

// open says whether mail to the name goes into the mailbox. It needs the route's lock.
func (l *lease) open() bool { return !l.held && !l.over }

func (l *lease) post(message any) { l.process.SendUserMessage(l.pid, message) }
