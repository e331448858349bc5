package connection

import (
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
)

// sweep tells an actor to do whatever has come due.
type sweep struct{}

// swept is how the gateway's one timer reaches a connection or a relay. The actor keeps pushing its
// alarm back while all goes well, and then the timer sends it nothing.
type swept struct {
	gateway *gateway
	pid     *actor.PID
	alarm   atomic.Int64 // since the gateway's origin
	gone    atomic.Bool
}

func (s *swept) tell(message any) {
	if !s.gone.Load() {
		s.gateway.root.Send(s.pid, message)
	}
}

// wakeAt asks for every sweep from a time on.
func (s *swept) wakeAt(t time.Time) { s.alarm.Store(int64(t.Sub(s.gateway.origin))) }

// sweeper is the gateway's timer. It runs only while there are connections.
type sweeper struct {
	timer   *time.Timer
	running bool
	pollAt  time.Time
	due     []*swept // reused by each sweep
}

func (s *sweeper) stop() {
	if s.timer != nil {
		s.timer.Stop()
	}
}

// startSweeping needs g.mu.
func (g *gateway) startSweeping() {
	s := &g.sweeper
	if s.running {
		return
	}
	s.running = true
	g.pollMembers()
	if s.timer == nil {
		s.timer = time.AfterFunc(sweepInterval, g.sweep)
	} else {
		s.timer.Reset(sweepInterval)
	}
}

func (g *gateway) sweep() {
	s := &g.sweeper
	g.batches.flush()
	if due := g.collectDue(time.Now()); len(due) > 0 {
		g.config.Corker.Cork()
		for _, a := range due {
			a.tell(sweep{})
		}
		g.config.Corker.Uncork()
		clear(due)
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if s.running = !g.closed && len(g.connections) > 0; s.running {
		s.timer.Reset(sweepInterval)
	}
}

func (g *gateway) collectDue(now time.Time) []*swept {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.sweeper
	if !now.Before(s.pollAt) {
		s.pollAt = now.Add(sampleInterval)
		g.pollMembers()
		g.door.prune(now)
	}
	elapsed := int64(now.Sub(g.origin))
	s.due = s.due[:0]
	for _, r := range g.relays {
		if r.alarm.Load() <= elapsed {
			s.due = append(s.due, &r.swept)
		}
	}
	for c := range g.connections {
		if c.alarm.Load() <= elapsed {
			s.due = append(s.due, &c.swept)
		}
	}
	return s.due
}
