package mailbox

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/prometheus/client_golang/prometheus/testutil"
)

func (p *probe) wantReportedAndGone(t *testing.T) {
	t.Helper()
	for _, want := range []string{"actor=hero/ada", "panic=boom", "_test.go:"} {
		if !strings.Contains(p.log.String(), want) {
			t.Errorf("want %q in the log: %s", want, p.log.String())
		}
	}
	if panics := testutil.ToFloat64(p.figures.Panics); panics != 1 {
		t.Errorf("counted %v panics", panics)
	}
	if _, registered := p.root.ActorSystem().ProcessRegistry.GetLocal(p.pid.Id); registered {
		t.Error("the actor is still registered")
	}
}

func TestPanicStopsTheActorAndLogsItsStack(t *testing.T) {
	for fatal, want := range map[string][]any{
		"started":  {"stopping", "stopped"},
		"bad":      {1, "bad", "stopping", "stopped"},
		"stopping": {1, "bad", 2, "stopping", "stopped"},
		"stopped":  {1, "bad", 2, "stopping", "stopped"},
	} {
		t.Run("at "+fatal, func(t *testing.T) {
			inBothModes(t, func(t *testing.T, o Options) {
				o.Name = "hero/ada"
				p := spawn(o, fatal)
				p.send(1, "bad", 2)
				if strings.HasPrefix(fatal, "stop") {
					p.root.Poison(p.pid)
				}
				p.want(t, want...)
				p.wantReportedAndGone(t)
			})
		})
	}
}

func TestPanicInAContinuationStopsTheActor(t *testing.T) {
	inBothModes(t, func(t *testing.T, o Options) {
		o.Name = "hero/ada"
		p := spawn(o, nil)
		p.send(do(func(ctx actor.Context) {
			ctx.ReenterAfter(actor.NewFuture(ctx.ActorSystem(), time.Second), func(any, error) { panic("boom") })
		}))
		synctest.Wait()
		time.Sleep(time.Second)
		p.want(t, "stopping", "stopped")
		p.wantReportedAndGone(t)
	})
}
