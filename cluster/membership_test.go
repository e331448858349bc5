package cluster

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

func TestSilentOwnerIsReplacedWithNoWordFromNATS(t *testing.T) {
	for offset := time.Duration(0); offset < beatInterval; offset += 70 * time.Millisecond {
		inBubble(t, func(t *testing.T, r *rig) {
			a, b, c := r.three()
			r.put(a, "hero/ada")
			r.put(c, "hero/cy")
			defer b.stream(30*time.Millisecond, "hero/ada")()
			wait(offset)

			a.Close()
			took := r.until("the actor restarts", 4*time.Second, func() bool { return len(r.nodesOf("hero/ada")) == 1 })
			if took < evictAfter-beatInterval {
				t.Errorf("it was taken over after only %v", took)
			}
			wait(time.Second)
			if lost := r.announced(stats.NodeLost); len(lost) != 1 || lost[0]["node"] != "a" {
				t.Errorf("announced %v, want a lost once", lost)
			}
			if changes := r.takeChanges(); len(changes["b"]) != 1 || len(changes["c"]) != 1 {
				t.Errorf("got %v, want one clustered.Changed on each survivor", changes)
			}
			if got := r.receipts("hero/cy"); len(got) != 1 || got[0].sender != "changed" {
				t.Errorf("a named actor got %v, want clustered.Changed", got)
			}
		})
	}
}

func TestPausedNodeRunsNothingOnceEvicted(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(a, "hero/ada")
		defer a.stream(30*time.Millisecond, "hero/ada")()
		defer b.stream(30*time.Millisecond, "hero/ada")()
		wait(time.Second)

		resume := a.Pause()
		paused := time.Now()
		wait(15 * time.Second)
		r.wantOn("hero/ada", "a", "b")
		resume()
		wait(100 * time.Millisecond)

		if !a.isEvicted() {
			t.Fatal("the node does not know that it was evicted")
		}
		r.wantOn("hero/ada", "b")
		for _, got := range r.receipts("hero/ada") {
			if got.node == "a" && got.at.After(paused) {
				t.Fatalf("the old owner worked after its pause: %+v", got)
			}
		}
	})
}

func TestShortPauseLosesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(a, "hero/ada")
		stop := b.stream(30*time.Millisecond, "hero/ada")
		resume := a.Pause()
		wait(2 * time.Second)
		resume()
		wait(5 * time.Second)
		last := stop()
		wait(time.Second)
		r.wantStream("hero/ada", "b", last)
		r.wantOn("hero/ada", "a")
	})
}

func TestPausedNodeGoesOnWhenNATSCannotSay(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		r.put(a, "hero/ada")
		resume := a.Pause()
		r.net.Outage()
		wait(10 * time.Second)
		a.tell("hero/ada", 1)
		resume()
		if took := r.until("the actor runs", 2*time.Second, func() bool { return len(r.receipts("hero/ada")) > 0 }); took < stallPatience {
			t.Fatalf("it ran after %v, before heartbeats were seen to fail", took)
		}
	})
}

func TestIsolatedNodeKeepsItsActorsUntilItLearnsOfItsEviction(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.put(a, "hero/ada")
		stop := a.stream(30*time.Millisecond, "hero/ada")
		heal := a.link.Cut()
		wait(10 * time.Second)
		last := stop()
		wait(time.Second)

		r.wantStream("hero/ada", "a", last)
		if changes := r.takeChanges()["a"]; !a.Isolated() || !slices.Equal(changes, []clustered.Changed{{Isolated: true}}) {
			t.Errorf("isolated is %v after %v", a.Isolated(), changes)
		}
		heal()
		wait(200 * time.Millisecond)
		if !a.isEvicted() || b.isEvicted() || c.isEvicted() {
			t.Fatal("want only the isolated node evicted")
		}
		r.wantOn("hero/ada")
	})
}

func TestEveryNodeHearsWhenAPeerComesBack(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, _, _ := r.three()
		heal := a.link.Cut()
		wait(2300 * time.Millisecond)
		heal()
		wait(time.Second)
		changes := r.takeChanges()
		for _, node := range []string{"a", "b", "c"} {
			if got := changes[node]; len(got) == 0 || got[len(got)-1].Isolated {
				t.Errorf("%s got %v, want clustered.Changed", node, got)
			}
		}
		if a.Isolated() || a.isEvicted() {
			t.Error("the node is not back")
		}
	})
}

func TestOutageEvictsNobodyEvenIfOneIsSlowToReturn(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.put(c, "hero/cy")
		restore, heal := r.net.Outage(), c.link.Cut()
		wait(time.Minute)
		restore()
		wait(4 * time.Second)
		heal()
		wait(10 * time.Second)

		if a.isEvicted() || b.isEvicted() || c.isEvicted() {
			t.Fatalf("evicted: %v", r.announced(stats.NodeLost))
		}
		a.tell("hero/cy", 1)
		wait(time.Second)
		r.wantStream("hero/cy", "a", 1)
		r.wantOn("hero/cy", "c")
	})
}

// timesOut lets one write land and then reports a timeout.
type timesOut struct {
	bus.Bucket
	armed *atomic.Bool
}

func (b timesOut) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	written, err := b.Bucket.Swap(ctx, key, value, revision)
	if b.armed.Swap(false) {
		return 0, context.DeadlineExceeded
	}
	return written, err
}

func TestWritesThatTimedOutButLandedAreRecognised(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		var beat, claim atomic.Bool
		beat.Store(true)
		a := r.join("a", func(c *clustered.Config) {
			c.Members, c.Owners = timesOut{c.Members, &beat}, timesOut{c.Owners, &claim}
		})
		b := r.join("b")
		beat.Store(true)
		claim.Store(true)
		r.put(a, "hero/ada")

		claim.Store(true)
		a.do("hero/ada", func(_ actor.Context, l clustered.Lease) { l.Recheck() })
		wait(5 * time.Second)
		if got := r.receipts("hero/ada"); len(got) != 1 || got[0].sender != "rechecked" {
			t.Errorf("got %v, want clustered.Rechecked", got)
		}

		claim.Store(true)
		if err := a.Move(t.Context(), "hero/ada", "b"); err != nil {
			t.Error(err)
		}
		wait(time.Second)
		r.wantOn("hero/ada", "b")
		if a.isEvicted() || b.isEvicted() {
			t.Error("a node was evicted")
		}
	})
}

// farBehind is read from a replica that has seen no write yet.
type farBehind struct{ bus.Bucket }

func (farBehind) Get(context.Context, string) (bus.Entry, error) { return bus.Entry{}, bus.ErrNotFound }

func TestReplicaThatIsBehindDoesNotMakeANodeThinkItWasEvicted(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		var beat atomic.Bool
		a := r.join("a", func(c *clustered.Config) { c.Members = farBehind{timesOut{c.Members, &beat}} })
		beat.Store(true)
		if wait(5 * time.Second); a.isEvicted() || a.Isolated() {
			t.Fatal("the node gave up a record that is its own")
		}
	})
}

func TestNodesRejoinAfterAWipe(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.put(a, "hero/ada")
		r.net.Wipe()
		wait(time.Second)
		for _, n := range []*testNode{a, b, c} {
			if !n.isEvicted() {
				t.Fatalf("%s goes on", n.Name())
			}
			n.Close()
		}
		_, b, _ = r.three()
		r.put(b, "hero/ada")
		if len(b.Members()) != 3 {
			t.Fatalf("members are %v", b.Members())
		}
	})
}

func TestNewMemberIsNotMistakenForADeadOne(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		r.net.SetFilter(func(string, bus.Message) membus.Verdict { return membus.Verdict{Drop: true} })
		b := r.join("b")
		r.put(b, "hero/bo")
		r.net.SetFilter(nil)
		if len(a.Members()) != 1 {
			t.Fatal("the first node has already seen the second")
		}
		a.tell("hero/bo", 1)
		wait(time.Second)
		r.wantOn("hero/bo", "b")
		r.wantStream("hero/bo", "a", 1)
	})
}

func TestRecordsOfDeadNodesAreSwept(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		for i := range 10 {
			r.put(c, fmt.Sprint("hero/", i))
		}
		r.put(b, "hero/bo")
		a.tell("hero/bo", 1)
		wait(2 * tidyInterval)
		c.Close()
		wait(2 * tidyInterval)

		records, err := a.link.Bucket("owners").List(t.Context())
		if err != nil || len(records) != 1 || addressIn(records[0]) != b.Address() {
			t.Errorf("records are %v (%v), want only the live actor's", records, err)
		}
		if cached := a.routes.some(maxRoutes); len(cached) != 0 {
			t.Errorf("%d unused routes are still cached", len(cached))
		}
	})
}
