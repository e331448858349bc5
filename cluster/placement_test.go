package cluster

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/internal/stats"
)

func TestBurstOfNewActorsSpreadsOverTheLeastLoadedNodes(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.loads["shard/big"] = 1000
		a, b, c := r.three()
		d := r.join("d")
		d.StartDraining(t.Context())
		older := r.join("older", func(c *clustered.Config) { delete(c.Kinds, "shard") })
		r.put(a, "shard/big")
		wait(3 * time.Second)
		for _, name := range numbered("shard", 8) {
			a.tell(name, 1)
		}
		wait(time.Second)
		for _, n := range []*testNode{a, b, c} {
			if len(n.Hosted()) != 3 {
				t.Errorf("%s has %v", n.Name(), n.Hosted())
			}
		}
		if len(d.Hosted())+len(older.Hosted()) != 0 {
			t.Error("a node that takes no shards was given one")
		}
	})
}

func TestShardsMoveToANewNodeGraduallyAndThenRest(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		names := numbered("shard", 7)
		for _, name := range names {
			r.loads[name] = 50
		}
		a := r.join("a")
		for _, name := range names {
			r.put(a, name)
		}
		wait(settleTime)
		b, c := r.join("b"), r.join("c")
		for range 60 {
			before := len(r.announced(stats.ShardMoved))
			if wait(rebalanceInterval); len(r.announced(stats.ShardMoved)) > before+1 {
				t.Fatal("several shards moved at once")
			}
		}
		wait(5 * coolDown)
		if moves := r.announced(stats.ShardMoved); len(moves) != 4 || len(b.Hosted()) != 2 || len(c.Hosted()) != 2 {
			t.Fatalf("after %v, the new nodes have %v and %v", moves, b.Hosted(), c.Hosted())
		}
	})
}

func TestOperatorsMoveIsNotUndoneAtOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.loads["shard/1"], r.loads["shard/2"] = 50, 50
		a := r.join("a")
		r.put(a, "shard/1")
		r.put(a, "shard/2")
		b := r.join("b")
		for _, name := range a.Hosted() {
			if err := a.Move(t.Context(), name, "b"); err != nil {
				t.Fatal(err)
			}
		}
		if wait(coolDown - time.Second); len(b.Hosted()) != 2 {
			t.Fatalf("within the cool-down, the node has %v", b.Hosted())
		}
		if wait(10 * time.Second); len(b.Hosted()) != 1 {
			t.Fatalf("after the cool-down, the node has %v", b.Hosted())
		}
	})
}

func TestNoMoveIsWorthUndoing(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		loaded := func(load, actors int) member { return member{memberRecord: memberRecord{Load: load, Spread: actors}} }
		from := rapid.IntRange(1, 2000).Draw(t, "from")
		to, load := rapid.IntRange(0, from).Draw(t, "to"), rapid.IntRange(0, from).Draw(t, "load")
		actors := rapid.IntRange(1, 50).Draw(t, "actors")
		gap, worth := gapAfterMove(loaded(from, actors), loaded(to, actors), load)
		if !worth {
			return
		}
		if gap >= from-to {
			t.Fatalf("the gap goes from %d to %d", from-to, gap)
		}
		if _, back := gapAfterMove(loaded(to+load, actors+1), loaded(from-load, actors-1), load); back {
			t.Fatal("the same actor would move back")
		}
	})
}
