package cluster

import (
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
)

func TestActorThatEndsIsStartedByItsNextMail(t *testing.T) {
	for name, end := range map[string]do{
		"panic":   func(actor.Context, clustered.Lease) { panic("oops") },
		"stop":    func(ctx actor.Context, _ clustered.Lease) { ctx.Stop(ctx.Self()) },
		"abandon": func(_ actor.Context, l clustered.Lease) { l.Abandon() },
		"release": func(_ actor.Context, l clustered.Lease) { l.Hold() },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, r *rig) {
				r.loads["hero/ada"] = 5
				a, b, _ := r.three()
				r.put(a, "hero/ada")
				b.tell("hero/ada", 1)
				wait(time.Second)
				a.do("hero/ada", end)
				wait(time.Second)
				r.wantOn("hero/ada")
				if hosted, load := a.Hosted(), a.Members()[0].Load; len(hosted) != 0 || load != 0 {
					t.Errorf("still hosts %v, with load %d", hosted, load)
				}
				if _, owned, _ := b.Owner(t.Context(), "hero/ada"); owned && name == "release" {
					t.Error("a released actor still has a record")
				}
				b.tell("hero/ada", 2)
				wait(time.Second)
				r.wantStream("hero/ada", "b", 2)
			})
		})
	}
}

func TestPanicWhileMakingAnActorHarmsNoOther(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a", func(c *clustered.Config) {
			c.Kinds["bomb"] = clustered.Kind{New: func(clustered.Lease) actor.Actor { panic("oops") }}
		})
		a.tell("bomb/1", 1)
		r.put(a, "hero/ada")
		if wait(time.Second); len(a.Hosted()) != 1 {
			t.Fatalf("hosts %v", a.Hosted())
		}
	})
}

func TestCrashedActorStartsAfreshWithNoMail(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, _, _ := r.three()
		r.put(a, "shard/1")
		a.Crash("shard/1")
		wait(time.Second)
		r.wantOn("shard/1", "a")
		if r.starts["shard/1"] != 2 {
			t.Fatalf("started %d times", r.starts["shard/1"])
		}
	})
}

func TestMailThatComesWhileAnActorGoesIdleRestartsIt(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(a, "hero/ada")
		stop := b.stream(time.Millisecond, "hero/ada")
		a.do("hero/ada", func(_ actor.Context, l clustered.Lease) { l.Hold() })
		wait(200 * time.Millisecond)
		last := stop()
		wait(time.Second)
		r.wantStream("hero/ada", "b", last)
		if r.starts["hero/ada"] != 2 {
			t.Fatalf("started %d times", r.starts["hero/ada"])
		}
	})
}

func TestHeldComesOnlyAfterTheLastMail(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		var heard []string
		a := r.join("a", func(c *clustered.Config) {
			c.Kinds["fickle"] = clustered.Kind{New: func(l clustered.Lease) actor.Actor {
				return actor.ReceiveFunc(func(ctx actor.Context) {
					switch message := ctx.Message().(type) {
					case clustered.Held:
						heard = append(heard, "held")
					case string:
						if heard = append(heard, message); message == "first" {
							l.Hold()
							ctx.Send(clustered.Named(l.Name()), "second")
							l.Resume()
							l.Hold()
							ctx.Send(clustered.Named(l.Name()), "never")
							ctx.Send(ctx.Self(), "own")
						}
					}
				})
			}}
		})
		a.System().Root.Send(clustered.Named("fickle/1"), "first")
		wait(time.Second)
		if len(heard) != 4 || heard[1] != "second" || heard[2] != "held" || heard[3] != "own" {
			t.Fatalf("heard %v", heard)
		}
	})
}

func TestRecheckAbandonsAnActorThatAnotherNodeHasTaken(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(a, "hero/ada")
		owners, key := b.link.Bucket("owners"), ownerKey("hero/ada")
		entry, _ := owners.Get(t.Context(), key)
		if _, err := owners.Swap(t.Context(), key, encode(ownerRecord{b.Address()}), entry.Revision); err != nil {
			t.Fatal(err)
		}
		heal := a.link.Cut()
		a.do("hero/ada", func(_ actor.Context, l clustered.Lease) { l.Recheck() })
		wait(time.Second)
		r.wantOn("hero/ada", "a")
		heal()
		wait(time.Second)
		r.wantOn("hero/ada")

		a.tell("hero/ada", 1)
		wait(time.Second)
		r.wantOn("hero/ada", "b")
		for _, got := range r.receipts("hero/ada") {
			if got.sender == "rechecked" {
				t.Error("it was told that it is still the owner")
			}
		}
	})
}
