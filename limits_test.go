package waystone_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

func TestAStateOverItsLimitFailsItsHandlerAndAfterATickGoesBack(t *testing.T) {
	type tick = world.Tick[*blob]
	game := waystone.NewGame[*empty](waystone.GameConfig{Name: "limits"})
	hall := waystone.AddScene[*blob](game, waystone.SceneConfig{Name: "hall", TickRate: 10})
	waystone.OnCommand(hall, func(t *tick, _ *world.Player, size *number) error {
		t.Reply(wrapperspb.Int64(int64(len(t.State.Value))))
		t.State.Value = make([]byte, size.GetValue())
		return nil
	}, waystone.Lasting)
	waystone.OnInput(hall, func(t *tick, _ *world.Player, size *number) { t.State.Value = make([]byte, size.GetValue()) })
	waystone.OnActorCommand(waystone.AddKind[*blob](game, waystone.KindConfig{Name: "bank"}), func(a *waystone.Actor[*blob], _ world.Address, size *number) error {
		a.State.Value = make([]byte, size.GetValue())
		return nil
	})
	waystonetest.Run(t, game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		_, err := ada.DoAt("bank/a", wrapperspb.Int64(1<<20))
		wantRefusal(t, err, client.RefusedByGame, "the limit is 1048576")
		_, err = ada.Do(wrapperspb.Int64(4 << 20))
		wantRefusal(t, err, client.RefusedByGame, "the limit is 4194304")

		do(t, ada, wrapperspb.Int64(7))
		ada.Hold(wrapperspb.Int64(4<<20), 100*time.Millisecond)
		w.Advance(10 * time.Second)
		if size := do(t, ada, wrapperspb.Int64(0)).(*number).GetValue(); size != 7 {
			t.Errorf("the state has %d bytes", size)
		}
	})
}

func TestAFloodOfEventsIsBounded(t *testing.T) {
	f := newFixture()
	waystone.Cosmetic[*blob](f.game)
	flood := func(count int64, emit func() error) (err error) {
		for range count {
			err = errors.Join(err, emit())
		}
		return err
	}
	waystone.OnCommand(f.hall, func(_ *tick, p *world.Player, size *blob) error { return p.Emit(size) })
	waystone.OnCommand(f.hall, func(_ *tick, p *world.Player, count *number) error {
		return flood(count.GetValue(), func() error { return p.Emit(&empty{}) })
	})
	waystone.OnCharacterCommand(f.game, func(c *character, count *decimal) error {
		return flood(int64(count.GetValue()), func() error { return c.Emit(c.Self(), &empty{}) })
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		_, err := ada.Do(wrapperspb.Bytes(make([]byte, 256)))
		wantRefusal(t, err, client.RefusedByGame, "the limit is 256")

		do(t, ada, wrapperspb.Int64(5000))
		if w.Advance(time.Second); len(waystonetest.Events[*empty](ada)) != 4096 {
			t.Errorf("%d of a shard's events came", len(waystonetest.Events[*empty](ada)))
		}

		ada.Command(wrapperspb.Double(9000))
		w.Until("the login ends", func() bool { return ada.Err() != nil })
		if closed, ok := errors.AsType[*client.CloseError](ada.Err()); !ok || closed.Code != client.ClosedTooSlow {
			t.Errorf("it ended with %v", ada.Err())
		}
	})
}

func TestAGameHasWaypointsInABoundedNumberOfScenes(t *testing.T) {
	f := newFixture()
	for i := range 129 {
		waystone.AddScene[*number](f.game, waystone.SceneConfig{Name: fmt.Sprint("scene", i), TickRate: 1, Waypoints: map[int]geom.Vec3{0: {}}})
	}
	if err := waystone.Run(t.Context(), f.game, []string{"stray"}); !strings.Contains(fmt.Sprint(err), "128") {
		t.Errorf("got %v", err)
	}
}
