package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

func numbered(kind string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(kind, "/", i))
	}
	return names
}

// moveRound sends an actor round three nodes while all of them write to it, and checks its mail.
func moveRound(t *testing.T, seed uint64, faults membus.Faults) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, seed)
		a, b, c := r.three()
		r.put(a, "shard/arena/1")
		r.net.SetFaults(faults)
		nodes := []*testNode{a, b, c}
		var stops []func() uint64
		for _, n := range nodes {
			stops = append(stops, n.stream(2*time.Millisecond, "shard/arena/1"))
		}
		for i, from := range nodes {
			wait(400 * time.Millisecond)
			to := nodes[(i+1)%3].Name()
			r.until("the move", 5*time.Second, func() bool {
				err := from.Move(t.Context(), "shard/arena/1", to)
				return err == nil
			})
		}
		wait(400 * time.Millisecond)
		for i, stop := range stops {
			defer r.wantStream("shard/arena/1", nodes[i].Name(), stop())
		}
		wait(time.Second)
		r.wantNoneDoubled()
		r.wantOn("shard/arena/1", "a")
		moves := r.announced(stats.ShardMoved)
		if len(moves) != 3 || !maps.Equal(moves[0], stats.Fields{"shard": "arena/1", "from": "a", "to": "b"}) {
			t.Errorf("announced %v", moves)
		}
	})
}

func TestMoveLosesNoMailAndKeepsEachSendersOrder(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			moveRound(t, seed, membus.Faults{Delay: time.Millisecond, Jitter: 8 * time.Millisecond})
		})
	}
}

func TestStaleReadsDuringAHandOverAreRetried(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			moveRound(t, seed, membus.Faults{Delay: time.Millisecond, StaleReads: 0.7})
		})
	}
}

func TestMovePausesLittleLongerThanTheSave(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, _, c := r.three()
		r.put(a, "shard/1")
		defer c.stream(time.Millisecond, "shard/1")()
		wait(100 * time.Millisecond)
		if err := a.Move(t.Context(), "shard/1", "b"); err != nil {
			t.Fatal(err)
		}
		wait(100 * time.Millisecond)
		got := r.receipts("shard/1")
		for i := 1; i < len(got); i++ {
			if gap := got[i].at.Sub(got[i-1].at); gap > saveTime+8*time.Millisecond {
				t.Errorf("a gap of %v", gap)
			}
		}
		r.net.SetFilter(func(from string, m bus.Message) membus.Verdict {
			if from == "a" {
				t.Error("mail still goes by way of the old owner")
			}
			return membus.Verdict{}
		})
		wait(100 * time.Millisecond)
	})
}

func TestActorMovesEvenIfTheNewsOfItIsLost(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, _, c := r.three()
		r.put(a, "shard/1")
		c.tell("shard/1", 1)
		wait(time.Second)
		r.net.SetFilter(func(string, bus.Message) membus.Verdict { return membus.Verdict{Drop: true} })
		if err := a.Move(t.Context(), "shard/1", "b"); err != nil {
			t.Fatal(err)
		}
		wait(time.Second)
		r.net.SetFilter(nil)
		c.tell("shard/1", 2)
		wait(time.Second)
		r.wantOn("shard/1", "b")
		r.wantStream("shard/1", "c", 2)
		if owner := c.routes.find("shard/1").owner; clustered.NodeName(owner) != "b" {
			t.Errorf("the sender still thinks that it is on %q", owner)
		}
	})
}

func TestMoveSaysWhyItCannot(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.put(a, "shard/1")
		c.StartDraining(t.Context())
		r.with(func() { r.saveDown = true })
		stop := b.stream(time.Millisecond, "shard/1")
		for _, test := range []struct {
			on       *testNode
			to, want string
		}{{b, "a", "does not run on"}, {a, "z", "no such node"}, {a, "c", "draining"}, {a, "b", "could not save"}} {
			if err := test.on.Move(t.Context(), "shard/1", test.to); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		}
		last := stop()
		wait(time.Second)
		r.wantOn("shard/1", "a")
		r.wantStream("shard/1", "b", last)
	})
}

func TestTargetThatFailsMeanwhileStrandsNoActor(t *testing.T) {
	for name, fail := range map[string]func(*testNode){
		"drains": func(n *testNode) { n.StartDraining(context.Background()) },
		"dies":   func(n *testNode) { n.Close() },
	} {
		for _, after := range []time.Duration{saveTime / 2, saveTime + 3*time.Millisecond, saveTime + 6*time.Millisecond} {
			t.Run(fmt.Sprint(name, " after ", after), func(t *testing.T) {
				inBubble(t, func(t *testing.T, r *rig) {
					a, b, c := r.three()
					r.put(a, "shard/1")
					defer c.stream(30*time.Millisecond, "shard/1")()
					time.AfterFunc(after, func() { fail(b) })
					_ = a.Move(t.Context(), "shard/1", "b")
					wait(4 * time.Second)
					if nodes := r.nodesOf("shard/1"); len(nodes) != 1 || nodes[0] == "b" {
						t.Fatalf("it runs on %v", nodes)
					}
				})
			})
		}
	}
}

func TestNodesThatJoinUnderLoadDoubleNoActor(t *testing.T) {
	for seed := range uint64(4) {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, seed)
			r.net.SetFaults(membus.Faults{Delay: time.Millisecond, Jitter: 3 * time.Millisecond, StaleReads: 0.3, Repeat: 0.1, Reorder: 0.1, Drop: 0.05, LostReplies: 0.02})
			names := append(numbered("shard", 8), numbered("hero", 12)...)
			for _, name := range names[:8] {
				r.loads[name] = 50
			}
			for _, node := range []string{"a", "b", "c", "d"} {
				defer r.join(node).stream(250*time.Millisecond, names...)()
				wait(8 * time.Second)
			}
			wait(10 * time.Second)
			r.wantNoneDoubled()
			if len(r.announced(stats.ShardMoved)) == 0 {
				t.Errorf("seed %d: nothing moved", seed)
			}
		})
	}
}

func TestRacingFirstMailStartsOneActor(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.net.SetFaults(membus.Faults{Jitter: 2 * time.Millisecond, StaleReads: 0.5})
		names := append(numbered("shard", 50), numbered("hero", 50)...)
		for _, name := range names {
			a.tell(name, 1)
			b.tell(name, 1)
			c.tell(name, 1)
		}
		wait(2 * time.Second)
		r.wantNoneDoubled()
		for _, name := range names {
			if got := r.receipts(name); len(got) != 3 {
				t.Errorf("%s got %v", name, got)
			}
		}
	})
}

func TestRollingRestartOfEveryNodeLosesNoMail(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		nodes, names := []*testNode{a, b, c}, append(numbered("shard", 6), numbered("hero", 12)...)
		for i, name := range names {
			nodes[i%3].tell(name, 0)
		}
		wait(time.Second)
		r.with(func() { clear(r.got) })
		front := r.join("front")
		front.StartDraining(t.Context())
		stop := front.stream(5*time.Millisecond, names...)

		for _, n := range nodes {
			if len(n.Hosted()) == 0 || !n.StartDraining(t.Context()) {
				t.Fatalf("%s has no actors or no peers", n.Name())
			}
			began := time.Now()
			if err := n.Drain(t.Context()); err != nil {
				t.Fatal(err)
			}
			n.Leave(t.Context())
			r.join(n.Name())
			if took := time.Since(began); took > 300*time.Millisecond {
				t.Errorf("restarting %s took %v", n.Name(), took)
			}
			wait(100 * time.Millisecond)
		}
		last := stop()
		wait(5 * time.Second)
		for _, name := range names {
			r.wantStream(name, "front", last)
		}
		r.wantNoneDoubled()
		if left, lost := r.announced(stats.NodeLeft), r.announced(stats.NodeLost); len(left) != 3 || len(lost) != 0 || len(r.announced(stats.NodeDraining)) != 4 {
			t.Errorf("left %v, lost %v", left, lost)
		}
	})
}

func TestNodesThatAllDrainAtOnceSaveAndStop(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		nodes, names := []*testNode{a, b, c}, append(numbered("shard", 6), numbered("hero", 3*drainWidth+9)...)
		for i, name := range names {
			nodes[i%3].tell(name, 0)
		}
		wait(time.Second)
		defer a.stream(10*time.Millisecond, names[:12]...)()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		var all sync.WaitGroup
		for _, n := range nodes {
			all.Go(func() {
				if err := n.Drain(ctx); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		wait(time.Second)
		if left := slices.Concat(a.Hosted(), b.Hosted(), c.Hosted()); len(left) != 0 {
			t.Errorf("still running: %v", left)
		}
	})
}

func TestDrainThatCannotSaveKeepsServingAndNamesWhatIsUnsaved(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(a, "shard/1")
		r.put(a, "hero/ada")
		r.with(func() { r.saveDown = true })
		stop := b.stream(10*time.Millisecond, "shard/1")
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		if err := a.Drain(ctx); err == nil || !strings.Contains(err.Error(), `["hero/ada" "shard/1"]`) {
			t.Errorf("got %v", err)
		}
		last := stop()
		wait(time.Second)
		r.wantStream("shard/1", "b", last)

		time.AfterFunc(time.Second, func() { r.with(func() { r.saveDown = false }) })
		if err := a.Drain(t.Context()); err != nil || len(a.Hosted()) != 0 {
			t.Errorf("got %v with %v left", err, a.Hosted())
		}
	})
}

func TestEvictionEndsADrainWithAnError(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		r.put(a, "hero/ada")
		r.with(func() { r.saveDown = true })
		time.AfterFunc(time.Second, r.net.Wipe)
		if err := a.Drain(t.Context()); err == nil || !strings.Contains(err.Error(), "hero/ada") {
			t.Fatalf("got %v", err)
		}
	})
}

func TestNodesThatBeginToDrainTogetherDoNotTossAnActorToAndFro(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b := r.join("a"), r.join("b")
		wait(time.Second)
		r.net.SetFaults(membus.Faults{Delay: 10 * time.Microsecond})
		var letters atomic.Int64
		r.net.SetFilter(func(string, bus.Message) membus.Verdict { letters.Add(1); return membus.Verdict{} })
		a.draining.Store(true)
		b.draining.Store(true)

		a.tell("hero/ada", 1)
		wait(time.Second)
		if letters.Load() > 20 || len(r.receipts("hero/ada")) != 1 {
			t.Errorf("after %d messages between the nodes, the actor has had %v", letters.Load(), r.receipts("hero/ada"))
		}
	})
}
