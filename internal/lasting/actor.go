package lasting

import (
	"crypto/rand"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Kind returns what the cluster needs to start actors of a kind.
func Kind(spec *Spec) clustered.Kind {
	return clustered.Kind{New: func(lease clustered.Lease) actor.Actor {
		return &shell{spec: spec, lease: lease, logger: spec.Logger.With("actor", lease.Name())}
	}}
}

// shell is the Proto.Actor actor. It outlives each Host, which is one load of the actor's state.
type shell struct {
	spec   *Spec
	lease  clustered.Lease
	logger hclog.Logger
	ctx    actor.Context
	now    time.Time

	// One of these is set, until the actor is done.
	loader *loader
	host   *Host

	departure departure
	requests  uint64
	timer     *time.Timer
	timerAt   time.Time

	reloadDelay time.Duration
	lastPanic   time.Time
}

// due is the timer's message.
type due struct{}

func (due) Essential() {}

func (s *shell) Receive(ctx actor.Context) {
	s.ctx = ctx
	defer s.survivePanic()
	if _, lazy := ctx.Message().(mailbox.Lazy); lazy && s.host != nil {
		s.host.body.Receive(ctx.Message())
		return
	}
	s.now = s.spec.Clock()
	switch msg := ctx.Message().(type) {
	case *actor.Started:
		s.loader = &loader{shell: s, token: rand.Text(), wanted: s.now}
	case *actor.Stopping:
		s.end()
	case *actor.Stopped:
	case due:
		s.timerAt = time.Time{}
	case clustered.HandOver:
		s.departure.begin(Moving, s.now)
	case clustered.Held:
		s.departure.held(s.now)
	default:
		if s.host != nil {
			s.host.receive(msg)
		} else if s.loader != nil {
			s.loader.receive(msg)
		}
	}
	s.advance()
}

// advance does whatever is due, and sets the timer for what is due next.
func (s *shell) advance() {
	var next time.Time
	if s.host != nil {
		next = s.host.advance()
	} else if s.loader != nil {
		next = s.loader.advance()
	}
	// A timer that is early only costs a wake-up, so it is not moved to a later time.
	if next.IsZero() || !s.timerAt.IsZero() && !next.Before(s.timerAt) {
		return
	}
	s.timerAt = next
	if wait := next.Sub(s.spec.Clock()); s.timer == nil {
		s.timer = time.AfterFunc(wait, s.sendLater(due{}))
	} else {
		s.timer.Reset(wait)
	}
}

// sendLater returns a function that any goroutine may call to send the actor a message.
func (s *shell) sendLater(message any) func() {
	root, self := s.ctx.ActorSystem().Root, s.ctx.Self()
	return func() { root.Send(self, message) }
}

// end stops all that the actor does. The caller tells the lease how it ended.
func (s *shell) end() {
	if s.host != nil {
		s.host.stop()
	}
	if s.timer != nil {
		s.timer.Stop()
	}
	s.host, s.loader = nil, nil
}

func (s *shell) survivePanic() {
	cause := recover()
	if cause == nil {
		return
	}
	reason := script.Reason(fmt.Sprint(cause))
	s.reportPanic(reason, debug.Stack())
	if s.host != nil {
		s.host.refuseRunning()
		s.reload(s.host.blame(reason))
	} else if s.loader != nil {
		s.loader.fail()
	}
	s.advance()
}

func (s *shell) reportPanic(reason string, stack []byte) {
	s.logger.Error("panic in game code", "panic", reason, "stack", string(stack))
	s.spec.Stats.Panics.Inc()
	s.spec.Stats.Events.Announce(stats.Panicked, stats.Fields{"actor": s.lease.Name(), "reason": reason})
}

// reload drops all that is not saved, and loads the actor again under a new epoch.
func (s *shell) reload(strike *messages.Strike) {
	if s.now.Sub(s.lastPanic) > 2*lastReload {
		s.reloadDelay = 0
	}
	s.lastPanic, s.reloadDelay = s.now, min(max(2*s.reloadDelay, firstReload), lastReload)
	epoch := s.host.epoch
	s.host.stop()
	s.departure.restart(s.lease)
	s.host = nil
	s.loader = &loader{
		shell: s, token: rand.Text(), expected: epoch, strike: strike,
		wanted: s.now, retry: Retry{at: s.now.Add(s.reloadDelay)},
	}
}

// nextRequest numbers a request to the store, so that a late reply to another is not taken for its.
func (s *shell) nextRequest() uint64 {
	s.requests++
	return s.requests
}

// request sends one attempt of a request that is paced by a retry.
func (s *shell) request(request *messages.StoreRequest, retry *Retry) {
	if retry.delay == lastRetry {
		s.Warn("no confirmation from the database: check that it and a persist-worker are running")
	}
	request.ReplyTo = s.ctx.Self().GetId()
	s.ctx.Send(clustered.Store(), request)
}

// Warn logs a fault, unless an actor of the same kind has just logged the same text.
func (s *shell) Warn(text string, details ...any) {
	if last, ok := s.spec.warned.Load(text); !ok || s.now.Sub(last.(time.Time)) >= warnEvery {
		s.spec.warned.Store(text, s.now)
		s.logger.Warn(text, details...)
	}
}

func (s *shell) countDrop(reason string) { s.spec.Stats.MessagesDropped.WithLabelValues(reason).Inc() }
