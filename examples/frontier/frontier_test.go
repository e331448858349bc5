package frontier_test

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/examples/frontier/scenarios"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

func play(t *testing.T, test func(*testing.T, *waystonetest.World), options ...waystonetest.Option) {
	t.Helper()
	waystonetest.Run(t, frontier.New(), test, options...)
}

func scenario(name string) bots.Scenario {
	all := scenarios.All()
	return all[slices.IndexFunc(all, func(s bots.Scenario) bool { return s.Name == name })]
}

func walkTo(p *waystonetest.Player, to geom.Vec3) {
	way := to.Sub(p.Self().Pos)
	p.Hold(&pb.Move{Heading: float32(land.Heading(way)), Walking: true}, time.Duration(way.Len()/land.Speed*float64(time.Second)))
}

func do(t *testing.T, p *waystonetest.Player, command proto.Message) proto.Message {
	t.Helper()
	reply, err := p.Do(command)
	if err != nil {
		t.Fatalf("%T: %v", command, err)
	}
	return reply
}

func wantRefusal(t *testing.T, p *waystonetest.Player, command proto.Message, reason string) {
	t.Helper()
	_, err := p.Do(command)
	if refusal, ok := errors.AsType[*client.Refusal](err); !ok || !strings.Contains(refusal.Reason, reason) {
		t.Errorf("%v ended with %v, want a refusal with %q", command, err, reason)
	}
}

func enterArena(t *testing.T, w *waystonetest.World, name string) *waystonetest.Player {
	t.Helper()
	p := w.Join(name)
	do(t, p, &pb.GoTo{Scene: land.Arena})
	w.Until(name+" is in the arena", func() bool { return p.Latest().View.Scene == land.Arena })
	return p
}

func gold(p *waystonetest.Player) int64 { return waystonetest.Sheet[*pb.Sheet](p).GetGold() }

func TestASavedWaypointSurvivesACrashAndAllowsFastTravel(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		stone := land.Nearest(ada.Self().Pos)
		wantRefusal(t, ada, &pb.FastTravel{Waypoint: uint32(stone)}, "not discovered")
		wantRefusal(t, ada, &pb.FastTravel{Waypoint: math.MaxUint32}, "not discovered")
		walkTo(ada, land.Waypoint(stone))
		w.Until("it is saved", func() bool { _, saved := ada.Waypoints(land.Wilds); return slices.Contains(saved, stone) })

		w.Kill()
		ada = w.Join("ada")
		walkTo(ada, geom.Vec3{X: 160, Z: 160})
		do(t, ada, &pb.FastTravel{Waypoint: uint32(stone)})
		w.Until("ada is at the waypoint", func() bool { return ada.Self().Pos.Dist(land.Waypoint(stone)) < 0.01 })
	})
}

func TestTenHitsFellAPlayerWhoStartsAgain(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		ada, bob := enterArena(t, w, "ada"), enterArena(t, w, "bob")
		walkTo(ada, geom.Vec3{X: 50, Z: 50})
		walkTo(bob, geom.Vec3{X: 60, Z: 50})
		stood := bob.Self().Pos
		for shots := 1; shots <= 10; shots++ {
			from := ada.Self().Pos
			shoot := &pb.Shoot{X: float32(from.X), Z: float32(from.Z), Heading: float32(land.Heading(stood.Sub(from)))}
			if reply, err := ada.Claim(ada.Latest(), shoot).Wait(t.Context()); err != nil || reply.(*pb.Shot).GetHit() != bob.Self().ID {
				t.Fatalf("shot %d: %v, %v", shots, reply, err)
			}
			w.Advance(time.Second / 2)
			var look pb.Look
			if want := uint32(100 - shots%10*10); !bob.Self().Look(&look) || look.GetHealth() != want {
				t.Fatalf("after %d hits bob has %d health, want %d", shots, look.GetHealth(), want)
			}
		}
		if felled := waystonetest.Events[*pb.Felled](bob); len(felled) != 1 || felled[0].GetWinner() != "ada" || bob.Self().Pos == stood {
			t.Errorf("bob heard %v and stands at %v", felled, bob.Self().Pos)
		}
		if kills, shown := waystonetest.Sheet[*pb.Sheet](ada).GetKills(), len(waystonetest.Events[*pb.Shot](bob)); kills != 1 || shown != 10 {
			t.Errorf("ada has %d kills, and bob saw %d shots", kills, shown)
		}
		if _, err := ada.Claim(ada.Latest(), &pb.Shoot{X: 1, Z: 1}).Wait(t.Context()); err == nil {
			t.Error("a shot from across the arena was taken")
		}
	})
}

func TestGoldPassesThroughTheChestAndTheMarket(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		ada, bob := w.Join("ada"), w.Join("bob")
		do(t, ada, &pb.Leave{Place: pb.Place_PLACE_CHEST, To: "bob", Gold: 10})
		do(t, ada, &pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 20})
		do(t, ada, &pb.Leave{Place: pb.Place_PLACE_MARKET, To: "nobody", Gold: 5})
		wantRefusal(t, ada, &pb.Leave{Place: pb.Place_PLACE_CHEST, To: "bob", Gold: 66}, "you have 65")
		wantRefusal(t, ada, &pb.Leave{Place: pb.Place_PLACE_CHEST, To: "bob", Gold: -1}, "you have 65")
		w.Advance(time.Second)

		do(t, bob, &pb.Collect{})
		if _, err := bob.DoAt(land.Market, &pb.Collect{}); err != nil {
			t.Fatal(err)
		}
		if reply, err := ada.DoAt(land.Market, &pb.Collect{TakeBack: true}); err != nil || reply.(*pb.Payment).GetGold() != 5 {
			t.Fatalf("ada took back %v, %v", reply, err)
		}
		w.Until("both are paid", func() bool { return gold(ada) == 70 && gold(bob) == 130 })
	})
}

func TestAChannelReachesOtherShardsAndSayDoesNot(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		ada, bob, eve := w.Join("ada"), enterArena(t, w, "bob"), w.Join("eve")
		wantRefusal(t, ada, &pb.Broadcast{Text: "anyone?"}, "join a channel")
		wantRefusal(t, ada, &pb.Say{Text: strings.Repeat("é", 201)}, "1 to 200")
		do(t, ada, &pb.JoinChannel{Name: "scouts.> *"})
		do(t, bob, &pb.JoinChannel{Name: "scouts.> *"})
		w.Advance(time.Second)
		do(t, ada, &pb.Say{Text: "near"})
		do(t, ada, &pb.Broadcast{Text: "far"})
		w.Advance(time.Second)
		for p, want := range map[*waystonetest.Player]string{ada: "near far", bob: "far", eve: "near"} {
			var heard []string
			for _, said := range waystonetest.Events[*pb.Said](p) {
				heard = append(heard, said.GetText())
			}
			if got := strings.Join(heard, " "); got != want {
				t.Errorf("%s heard %q, want %q", p.Character(), got, want)
			}
		}
	})
}

func TestExactShotsHitOnASlowLossyNetwork(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		w.SetNetwork(0.05, 75*time.Millisecond)
		report := w.Bots(scenario("duel"), 10, 20*time.Second)
		if report.Claims < 350 || float64(report.Hits) < 0.98*float64(report.Claims) {
			t.Errorf("%d of %d shots hit", report.Hits, report.Claims)
		}
	})
}

func TestAFullArenaFitsItsByteTarget(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		report := w.Bots(scenario("arena"), 50, 3*time.Second)
		if report.DownBytesPerSecond > 3000 || report.SnapshotsPerSecond < 29.5 {
			t.Errorf("%v bytes and %v snapshots a second", report.DownBytesPerSecond, report.SnapshotsPerSecond)
		}
	})
}

func TestTradersEndWithAllTheGoldInTheirPurses(t *testing.T) {
	play(t, func(t *testing.T, w *waystonetest.World) {
		report := w.Bots(scenario("trade"), 5, 10*time.Second)
		w.Advance(2 * time.Second)
		var purses []int64
		var total int64
		for _, name := range []string{"bot-0", "bot-1", "bot-2", "bot-3", "bot-4"} {
			var sheet pb.Sheet
			w.Saved(world.Character(name), &sheet)
			purses, total = append(purses, sheet.GetGold()), total+sheet.GetGold()
		}
		if total != 500 || slices.Max(purses) == 100 || report.CommandsDone < 100 {
			t.Errorf("after %d commands the purses hold %v", report.CommandsDone, purses)
		}
	})
}

func TestARecordedDuelReplaysToTheSameState(t *testing.T) {
	dir := t.TempDir()
	play(t, func(t *testing.T, w *waystonetest.World) {
		w.SetNetwork(0.1, 30*time.Millisecond)
		w.Bots(scenario("duel"), 4, 10*time.Second)
	}, waystonetest.RecordTo(dir))
	if ticks, err := waystonetest.Replay(frontier.New(), filepath.Join(dir, "arena.1.1.replay")); err != nil || ticks < 300 {
		t.Errorf("%d ticks, then %v", ticks, err)
	}
}
