package mailbox

import (
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/eventstream"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/stats"
)

type (
	urgent struct{}
	idle   struct{}
	// do runs on the actor's goroutine.
	do func(actor.Context)
)

func (urgent) Essential() {}
func (idle) Lazy()        {}

// probe is an actor that writes down what it gets. Read it after synctest.Wait.
type probe struct {
	root    *actor.RootContext
	pid     *actor.PID
	figures *stats.Node
	log     strings.Builder
	got     []any
	// fatal is the message that it panics at.
	fatal any
}

func newSystem(handler slog.Handler) *actor.ActorSystem {
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(handler) }))
	system.EventStream = eventstream.NewEventStream() // The library's logger of dead letters sleeps.
	return system
}

func spawn(o Options, fatal any) *probe {
	p := &probe{figures: stats.NewNode(), fatal: fatal}
	p.root, o.Stats = newSystem(slog.NewTextHandler(&p.log, nil)).Root, p.figures
	p.pid = p.root.Spawn(Props(func() actor.Actor { return p }, o))
	synctest.Wait()
	return p
}

func (p *probe) Receive(ctx actor.Context) {
	message := ctx.Message()
	switch m := message.(type) {
	case do:
		m(ctx)
		return
	case *actor.Started:
		message = "started"
	case *actor.Stopping:
		message = "stopping"
	case *actor.Stopped:
		message = "stopped"
	}
	if p.got = append(p.got, message); message == p.fatal {
		panic("boom")
	}
}

func (p *probe) send(messages ...any) {
	for _, message := range messages {
		p.root.Send(p.pid, message)
	}
}

// block keeps the actor in a handler until release.
func (p *probe) block() (release func()) {
	released := make(chan struct{})
	go p.send(do(func(actor.Context) { <-released }))
	synctest.Wait()
	return func() { close(released) }
}

func (p *probe) want(t *testing.T, want ...any) {
	t.Helper()
	if synctest.Wait(); !slices.Equal(p.got, append([]any{"started"}, want...)) {
		t.Fatalf("got %v, want %v after started", p.got, want)
	}
}

func inBothModes(t *testing.T, test func(*testing.T, Options)) {
	for name, inline := range map[string]bool{"inline": true, "on its own goroutine": false} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { test(t, Options{Inline: inline}) })
		})
	}
}

func TestActorRunsOnOneGoroutineAtATimeAndInEachSendersOrder(t *testing.T) {
	inBothModes(t, func(t *testing.T, o Options) {
		const senders, each = 4, 2000
		o.Limit = senders * each
		p := spawn(o, nil)
		var next [senders]int
		var sending sync.WaitGroup
		for sender := range senders {
			sending.Go(func() {
				for number := range each {
					p.send(do(func(actor.Context) {
						if next[sender] == number {
							next[sender]++
						}
						p.got = append(p.got, number)
					}))
				}
			})
		}
		sending.Wait()
		if synctest.Wait(); next != [senders]int{each, each, each, each} || len(p.got) != 1+senders*each {
			t.Errorf("%v came in order, of %d", next, len(p.got)-1)
		}
	})
}

func TestFullMailboxDropsAndCountsAllButWhatIsEssential(t *testing.T) {
	inBothModes(t, func(t *testing.T, o Options) {
		o.Limit = 2
		p := spawn(o, nil)
		release := p.block()
		p.send(1, 2, 3, idle{}, urgent{}, actor.WrapEnvelope(urgent{}))
		p.root.Poison(p.pid)
		release()
		p.want(t, 1, 2, urgent{}, urgent{}, "stopping", "stopped")
		if dropped := testutil.ToFloat64(p.figures.MessagesDropped.WithLabelValues("mailbox_full")); dropped != 2 {
			t.Errorf("counted %v, want 2", dropped)
		}
	})
}

func TestLazyMessagesWaitForAnotherOrForAHalfFullMailbox(t *testing.T) {
	inBothModes(t, func(t *testing.T, o Options) {
		o.Limit = 6
		p := spawn(o, nil)
		p.send(idle{})
		p.want(t)
		p.send(1)
		p.want(t, idle{}, 1)
		p.send(idle{}, idle{})
		p.want(t, idle{}, 1)
		p.send(idle{})
		p.want(t, idle{}, 1, idle{}, idle{}, idle{})
	})
}

func TestStopOvertakesMailAndEndsIt(t *testing.T) {
	inBothModes(t, func(t *testing.T, o Options) {
		p := spawn(o, nil)
		release := p.block()
		p.send(1)
		p.root.Stop(p.pid)
		release()
		p.want(t, "stopping", "stopped")
		p.send(2)
		p.want(t, "stopping", "stopped")
	})
}

func TestInlineActorGivesItsSenderBackAfterATurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, senderIsBack, handled := spawn(Options{Inline: true}, nil), make(chan struct{}), 0
		var again do
		again = func(ctx actor.Context) {
			if handled++; handled > inlineTurn {
				<-senderIsBack
				return
			}
			ctx.Send(ctx.Self(), again)
		}
		p.send(1)
		if len(p.got) != 2 {
			t.Error("the actor did not run within the send")
		}
		p.send(again)
		close(senderIsBack)
		if synctest.Wait(); handled != inlineTurn+1 {
			t.Errorf("handled %d", handled)
		}
	})
}

func TestMessageCostsNoAllocation(t *testing.T) {
	root, handled := newSystem(slog.DiscardHandler).Root, make(chan struct{}, 1)
	for _, inline := range []bool{true, false} {
		pid := root.Spawn(Props(func() actor.Actor {
			return actor.ReceiveFunc(func(ctx actor.Context) {
				if ctx.Message() == (urgent{}) {
					handled <- struct{}{}
				}
			})
		}, Options{Inline: inline, Stats: stats.NewNode()}))
		if allocations := testing.AllocsPerRun(200, func() { root.Send(pid, urgent{}); <-handled }); allocations != 0 {
			t.Errorf("inline %v: %v allocations", inline, allocations)
		}
	}
}
