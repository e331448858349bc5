package mailbox

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/waystone-engine/waystone/internal/stats"
)

func seated() (*probe, *Seat) {
	p, seat := &probe{figures: stats.NewNode()}, &Seat{}
	p.root = newSystem(slog.NewTextHandler(&p.log, nil)).Root
	p.pid = p.root.Spawn(seat.Props(p, Options{Stats: p.figures}))
	synctest.Wait()
	return p, seat
}

func TestMailWaitsWhileTheSeatIsTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, seat := seated()
		if !seat.Enter() {
			t.Fatal("an idle actor's seat is refused")
		}
		if seat.Enter() {
			t.Fatal("a seat is taken twice")
		}
		p.send(1, 2)
		p.want(t)
		seat.Leave()
		p.want(t, 1, 2)
	})
}

func TestASeatIsRefusedWhileTheActorWorksOrMailWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, seat := seated()
		release := p.block()
		if seat.Enter() {
			t.Error("the seat is taken during a handler")
		}
		release()
		synctest.Wait()
		if p.send(idle{}); seat.Enter() {
			t.Error("the seat is taken ahead of a waiting message")
		}
	})
}

func TestAPanicInTheSeatStopsTheActor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, seat := seated()
		func() {
			seat.Enter()
			defer seat.Leave()
			p.send(1)
			panic("boom")
		}()
		p.want(t, "stopping", "stopped")
		if !strings.Contains(p.log.String(), "panic=boom") {
			t.Errorf("the log lacks the panic: %s", p.log.String())
		}
		if seat.Enter() {
			t.Error("a stopped actor's seat is taken")
		}
	})
}
