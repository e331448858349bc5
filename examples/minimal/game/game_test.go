package game

import (
	"testing"
	"time"

	"github.com/waystone-engine/waystone/examples/minimal/pb"
	"github.com/waystone-engine/waystone/waystonetest"
)

func gold(p *waystonetest.Player) int64 { return waystonetest.Sheet[*pb.Sheet](p).Gold }

// gather has a player pick up coins until they have some amount of gold, or a little more.
func gather(w *waystonetest.World, p *waystonetest.Player, amount int64) {
	w.Until("the player has enough gold", func() bool {
		p.Hold(toNearestCoin(p.Latest()), 100*time.Millisecond)
		return gold(p) >= amount
	})
	w.Advance(time.Second) // The last coin may be on its way.
}

func TestGoldAndPlaceOutlastTheServer(t *testing.T) {
	waystonetest.Run(t, New(), func(t *testing.T, w *waystonetest.World) {
		ann := w.Join("ann")
		gather(w, ann, 3)
		had, stood := gold(ann), ann.Self().Pos
		ann.Close()
		w.Advance(time.Second)

		w.Kill()

		ann = w.Join("ann")
		if gold(ann) != had || ann.Self().Pos != stood {
			t.Errorf("ann has %d gold at %v, want %d at %v", gold(ann), ann.Self().Pos, had, stood)
		}
	})
}

func TestBotsFindGoldOnABadNetwork(t *testing.T) {
	waystonetest.Run(t, New(), func(t *testing.T, w *waystonetest.World) {
		w.SetNetwork(0.2, 50*time.Millisecond)
		if report := w.Bots(Bots[0], 3, 15*time.Second); report.Connected != 3 {
			t.Errorf("%d of 3 bots stayed connected", report.Connected)
		}
		if gold(w.Join("bot-0"))+gold(w.Join("bot-1"))+gold(w.Join("bot-2")) == 0 {
			t.Error("no bot found a coin")
		}
	})
}
