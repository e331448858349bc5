package waystone_test

import (
	"fmt"
	"math"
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

// withWalking makes the input a speed along X.
func withWalking(f *fixture) *fixture {
	waystone.OnInput(f.hall, func(t *tick, p *world.Player, speed *decimal) { p.Pos.X += speed.GetValue() * t.Seconds() })
	return f
}

func TestSendingInputsFasterDoesNotMakeAPlayerFaster(t *testing.T) {
	waystonetest.Run(t, withWalking(newFixture()).game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for range 1000 {
			if _, err := ada.Input(wrapperspb.Double(1)); err != nil {
				t.Fatal(err)
			}
			w.Advance(5 * time.Millisecond)
		}
		if x := ada.Self().Pos.X; x < 4.8 || x > 5.05 {
			t.Errorf("in 5 s at speed 1, ada went %v", x)
		}
	})
}

func TestEveryInputIsAppliedOnceOnALossyNetwork(t *testing.T) {
	waystonetest.Run(t, withWalking(newFixture()).game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		w.SetNetwork(0.1, 50*time.Millisecond)
		ada.Hold(wrapperspb.Double(2), 1500*time.Millisecond)
		ada.Hold(wrapperspb.Double(0), time.Second)
		if x := ada.Self().Pos.X; x != 3 {
			t.Errorf("ada went %v", x)
		}
	})
}

func TestNaNAndInfinityReachNoHandlerAndNoPosition(t *testing.T) {
	f := withWalking(newFixture())
	waystone.OnClaim(f.hall, func(*tick, world.View, *world.Player, *decimal) error { return f.note("claimed") })
	waystone.OnCommand(f.hall, func(_ *tick, p *world.Player, _ *empty) error { p.Pos.Z = math.NaN(); return nil })
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			ada.Hold(wrapperspb.Double(bad), time.Second/2)
			_, err := ada.Claim(ada.Latest(), wrapperspb.Double(bad)).Wait(t.Context())
			wantRefusal(t, err, client.RefusedInvalid, "")
		}
		do(t, ada, &empty{})
		w.Advance(time.Second)
		ada.Hold(wrapperspb.Double(1), time.Second)
		f.wantNotes(t)
		if at := ada.Self().Pos; at != (geom.Vec3{X: 1}) {
			t.Errorf("ada is at %v", at)
		}
	})
}

// withTarget adds a ball that crosses the line of fire at 20 units a second, and a claim of eight
// pellets along Z from a point on X. Its reply is how many hit.
func withTarget(f *fixture) *fixture {
	f.hall.OnCreate(func(t *tick) error {
		ball, err := t.Spawn(geom.Vec3{Z: 10}, nil)
		if err == nil {
			ball.SetShapes(geom.Sphere(geom.Vec3{}, 0.2))
		}
		return err
	})
	f.hall.OnTick(func(t *tick) {
		if ball, ok := t.Entity(1); ok {
			ball.Pos.X = 10 * math.Sin(float64(t.Number())/10)
		}
	})
	waystone.OnClaim(f.hall, func(t *tick, past world.View, _ *world.Player, x *decimal) error {
		hits := &number{}
		for pellet := range 8 {
			if _, hit := past.Raycast(geom.Vec3{X: x.GetValue(), Y: float64(pellet) / 100}, geom.Vec3{Z: 1}, 20); hit {
				hits.Value++
			}
		}
		t.Reply(hits)
		return f.note("traced")
	})
	return f
}

func shootAt(t *testing.T, p *waystonetest.Player, seen *client.Picture) (hits int64, err error) {
	t.Helper()
	ball, _ := seen.Entity(1)
	reply, err := p.Claim(seen, wrapperspb.Double(ball.Pos.X)).Wait(t.Context())
	count, _ := reply.(*number)
	return count.GetValue(), err
}

func TestABlastIsJudgedAtTheMomentSeenAndChargedOnce(t *testing.T) {
	f := withTarget(newFixture())
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		w.SetNetwork(0, 100*time.Millisecond)
		ada := w.Join("ada")
		ada.Picture(time.Now())
		w.Advance(5*time.Second + 17*time.Millisecond)
		seen := ada.Picture(time.Now())
		if seen.Tick == math.Floor(seen.Tick) {
			t.Fatalf("tick %v is not between two snapshots", seen.Tick)
		}
		if hits, err := shootAt(t, ada, seen); hits != 8 || err != nil {
			t.Fatalf("%d pellets hit; %v", hits, err)
		}
		f.wantNotes(t, "traced")
		if s := ada.Stats(); s.RewindBudget == s.RewindCapacity || s.RewindCapacity-s.RewindBudget > s.RewindCapacity/4 {
			t.Errorf("the budget went from %v to %v", s.RewindCapacity, s.RewindBudget)
		}
	})
}

func TestAClaimBeforeTheLastOrPastTheLimitIsRefused(t *testing.T) {
	f := withTarget(newFixture())
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		earlier := ada.Latest()
		w.Advance(200 * time.Millisecond)
		later := ada.Latest()
		if _, err := shootAt(t, ada, later); err != nil {
			t.Fatal(err)
		}
		_, err := shootAt(t, ada, earlier)
		wantRefusal(t, err, client.RefusedClaimTime, "")
		w.Advance(time.Second)
		_, err = shootAt(t, ada, later)
		wantRefusal(t, err, client.RefusedClaimTime, "")
		f.wantNotes(t, "traced")
	})
}

func TestAWallStopsARay(t *testing.T) {
	f := withTarget(newFixture())
	f.hall.Walls(func(t *tick, _, _ geom.Vec3) (float64, bool) { return float64(t.State.GetValue()), true })
	waystone.OnCommand(f.hall, func(t *tick, _ *world.Player, at *number) error { t.State.Value = at.GetValue(); return nil })
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for wall, want := range map[int64]int64{9: 0, 11: 8} {
			do(t, ada, wrapperspb.Int64(wall))
			if hits, err := shootAt(t, ada, ada.Latest()); hits != want || err != nil {
				t.Errorf("with a wall at %d, %d pellets hit; %v", wall, hits, err)
			}
		}
	})
}

func TestPlayersGetOnlyWhatIsNearAndNotHiddenFromThem(t *testing.T) {
	f := newFixture()
	f.game.OnCreate(func(c *character) error { c.Sheet.Value = int64(len(c.Self().Name())); return nil })
	f.hall.OnEnter(func(_ *tick, p *world.Player, _ *number) {
		switch p.Character().Name() {
		case "spy":
			p.Team, p.HiddenFrom = 1, 1<<0
		case "friend":
			p.Team = 1
		case "far":
			p.Pos.X = 200
		}
	})
	waystone.OnCommand(f.hall, func(t *tick, p *world.Player, said *text) error { return t.EmitNear(p.Pos, 10, said) })
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		players := []*waystonetest.Player{w.Join("ada"), w.Join("spy"), w.Join("friend"), w.Join("far")}
		do(t, players[0], wrapperspb.String("psst"))
		w.Advance(time.Second)
		var got strings.Builder
		for _, p := range players {
			fmt.Fprintf(&got, "%s sees %d, heard %d, has %d. ", p.Character(), len(p.Latest().Entities), len(waystonetest.Events[*text](p)), sheetOf(p))
		}
		if want := "ada sees 2, heard 1, has 3. spy sees 3, heard 1, has 3. friend sees 3, heard 1, has 6. far sees 1, heard 0, has 3. "; got.String() != want {
			t.Errorf("got  %s\nwant %s", &got, want)
		}
	})
}

func TestAHundredEventsOfOneTickArriveInOrderThroughLossAndMoves(t *testing.T) {
	f := newFixture()
	waystone.OnCommand(f.hall, func(t *tick, _ *world.Player, _ *empty) error {
		for i := range int64(100) {
			_ = t.EmitAll(wrapperspb.Int64(i))
		}
		return nil
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada, bob := w.Join("ada"), w.Join("bob")
		w.SetNetwork(0.2, 50*time.Millisecond)
		ada.Command(&empty{})
		w.Advance(60 * time.Millisecond)
		waystonetest.Deploy(w, f.game)
		w.Advance(10 * time.Second)
		events := waystonetest.Events[*number](bob)
		for i, event := range events {
			if event.GetValue() != int64(i) {
				t.Fatalf("event %d is %v", i, event)
			}
		}
		if len(events) != 100 {
			t.Errorf("%d events came", len(events))
		}
	})
}
