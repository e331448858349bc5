package game

import (
	"testing"
	"time"

	"github.com/waystone-engine/waystone/examples/dungeon/pb"
	"github.com/waystone-engine/waystone/waystonetest"
)

func embark(t *testing.T, w *waystonetest.World, party ...*waystonetest.Player) {
	t.Helper()
	for _, p := range party {
		if _, err := p.DoAt("party/rovers", &pb.Join{}); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := party[0].DoAt("party/rovers", &pb.Embark{}); err != nil {
		t.Fatal(err)
	}
	w.Until("the party is in one cave", func() bool { return party[0].View().Scene == "cave" && party[0].Shard() == party[len(party)-1].Shard() })
}

func TestAPartySharesTheLootOfACaveThatMovesUnderIt(t *testing.T) {
	waystonetest.Run(t, New(), func(t *testing.T, w *waystonetest.World) {
		ann, bob := w.Join("ann"), w.Join("bob")
		embark(t, w, ann, bob)
		w.Move(ann.Shard())
		w.Until("the cave is cleared", func() bool {
			move, inReach := hunt(ann.Latest())
			if ann.Hold(move, 100*time.Millisecond); inReach {
				ann.Claim(ann.Latest(), &pb.Strike{})
			}
			return bob.View().Scene == "town"
		})
		w.Kill()
		w.Advance(10 * time.Second)

		reply, err := bob.DoAt("board/all", &pb.Top{})
		if err != nil {
			t.Fatal(err)
		}
		if scores := reply.(*pb.Board).Scores; len(scores) != 2 || scores[0].Loot != monsters*lootEach || scores[1].Loot != monsters*lootEach {
			t.Errorf("the board is %v", scores)
		}
	})
}

func TestACaveCollapsesOnThoseWhoDawdle(t *testing.T) {
	waystonetest.Run(t, New(), func(t *testing.T, w *waystonetest.World) {
		ann := w.Join("ann")
		embark(t, w, ann)
		if w.Advance(caveLife - time.Second); ann.View().Scene != "cave" {
			t.Error("it collapsed early")
		}
		w.Until("ann is back in town", func() bool { return ann.View().Scene == "town" })
	})
}

func TestBotsFillTheBoard(t *testing.T) {
	waystonetest.Run(t, New(), func(t *testing.T, w *waystonetest.World) {
		w.SetNetwork(0.05, 50*time.Millisecond)
		w.Bots(Bots[0], 6, 30*time.Second)
		var board pb.Board
		if w.Saved("board/all", &board); len(board.Scores) != 6 {
			t.Errorf("the board is %v", board.Scores)
		}
	})
}
