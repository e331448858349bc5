package mailbox

import "github.com/asynkron/protoactor-go/actor"

// Seat is the mailbox of an inline actor, for that actor to hold by value. It lets a sender on the hot
// path run the actor by a plain call, with the same exclusion and the same care for a panic. Through a
// PID, a message touches five more objects, each a miss of the cache.
type Seat struct{ box box }

// Props is the package's Props, with this mailbox. It is for one spawn.
func (s *Seat) Props(a actor.Actor, o Options) *actor.Props {
	o.Inline = true
	return props(func() actor.Actor { return a }, o, func() *box { return &s.box })
}

// Enter takes the actor if it is idle and no mail waits. The caller must then defer Leave.
func (s *Seat) Enter() bool {
	b := &s.box
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.started || b.running || b.closed || b.user.count > 0 {
		return false
	}
	b.running = true
	return true
}

// Leave must be deferred. It has the actor take the mail that came meanwhile.
func (s *Seat) Leave() {
	b := &s.box
	if reason := recover(); reason != nil {
		b.guard.fail(b.context, reason)
	}
	b.mu.Lock()
	b.running = false
	if b.user.count+b.system.count == 0 {
		b.mu.Unlock()
		return
	}
	b.unlockAndWake()
}
