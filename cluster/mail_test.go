package cluster

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// collect spawns an actor that passes on all that it gets after it has started.
func (n *testNode) collect() (*actor.PID, chan *actor.MessageEnvelope) {
	got := make(chan *actor.MessageEnvelope, 16)
	return n.System().Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		if _, started := ctx.Message().(*actor.Started); started {
			return
		}
		envelope := &actor.MessageEnvelope{Message: ctx.Message(), Sender: ctx.Sender()}
		if header := ctx.MessageHeader(); header != nil {
			envelope.SetHeader("trace", header.Get("trace"))
		}
		got <- envelope
	})), got
}

func TestPlainPIDsWorkAcrossNodes(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		asker, answers := a.collect()
		target, got := b.collect()

		request := &actor.MessageEnvelope{Message: &messages.Tell{Ask: 7}, Sender: asker}
		request.SetHeader("trace", "t1")
		a.System().Root.Send(clustered.PID(clustered.PeerOf(target)), request)
		arrived := <-got
		if !proto.Equal(arrived.Message.(proto.Message), &messages.Tell{Ask: 7}) || !arrived.Sender.Equal(asker) || arrived.GetHeader("trace") != "t1" {
			t.Fatalf("got %+v", arrived)
		}

		a.signal(clustered.PID(clustered.PeerOf(target)), &actor.Watch{Watcher: asker})
		a.System().Root.Stop(clustered.PID(clustered.PeerOf(target)))
		if ended, ok := (<-answers).Message.(*actor.Terminated); !ok || !ended.Who.Equal(target) {
			t.Fatalf("the watcher got %v", ended)
		}
		a.System().Root.Send(clustered.PID(clustered.PeerOf(target)), request)
		if _, ok := (<-answers).Message.(*actor.DeadLetterResponse); !ok || b.dropped(noActor) != 1 {
			t.Fatal("a request to a stopped actor was not answered and counted")
		}
	})
}

func TestRestartedNodeGetsNoOldMail(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		old, _ := b.collect()
		b.Close()
		fresh, got := r.join("b", func(c *clustered.Config) { c.Succeeds = true }).collect()
		if fresh.Id != old.Id {
			t.Fatalf("ids %s and %s differ, so this shows nothing", old.Id, fresh.Id)
		}
		a.System().Root.Send(clustered.PID(clustered.PeerOf(old)), &messages.Probe{})
		if wait(time.Second); len(got) != 0 {
			t.Fatalf("got %v", <-got)
		}
	})
}

func TestUnknownTypeIsCountedAndAnsweredOnce(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, old := r.join("a"), r.join("old", func(c *clustered.Config) { c.Codecs = nil })
		r.put(old, "hero/ada")
		a.System().Root.Send(clustered.Named("hero/ada"), &blip{[]byte("new")})
		a.tell("hero/ada", 1)
		wait(time.Second)
		if old.dropped(unknownType) != 1 || a.dropped(rejected) != 1 || old.dropped(rejected) != 0 {
			t.Errorf("counted %d unknown, %d and %d rejected", old.dropped(unknownType), a.dropped(rejected), old.dropped(rejected))
		}
		r.wantStream("hero/ada", "a", 1)
	})
}

func TestRequestOfAnUnknownTypeFailsWithoutWaitingForItsTimeout(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, old := r.join("a"), r.join("old", func(c *clustered.Config) { c.Codecs = nil })
		r.put(old, "hero/ada")
		if err := a.System().Root.RequestFuture(clustered.Named("hero/ada"), &blip{}, time.Minute).Wait(); !errors.Is(err, actor.ErrDeadLetter) {
			t.Errorf("got %v", err)
		}
	})
}

func TestBadMailIsDroppedAndCounted(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(b, "hero/bo")
		for _, name := range []string{"", "hero", "hero/", "/x", "hero/\xff", "hero/" + strings.Repeat("x", maxName-4)} {
			a.tell(name, 1)
		}
		a.tell("dragon/smaug", 1)
		a.System().Root.Send(clustered.Named("hero/bo"), "not protobuf")
		a.System().Root.Send(clustered.Store(), &messages.Probe{})
		a.System().Root.Send(actor.NewPID("b.>", "x"), &messages.Probe{})
		a.System().Root.Send(clustered.PID(nil), &messages.Probe{})
		for _, subject := range []string{a.config.Subjects.Node(a.Address()), a.config.Subjects.StoreReply(a.Address())} {
			if err := b.link.Publish(bus.Message{Subject: subject, Data: []byte{0xff}}); err != nil {
				t.Fatal(err)
			}
		}
		wait(time.Second)
		for reason, want := range map[dropReason]int{badName: 6, unknownKind: 1, unsendable: 2, noActor: 2, malformed: 2} {
			if got := a.dropped(reason); got != want {
				t.Errorf("%s: counted %d, want %d", reason, got, want)
			}
		}
	})
}

func TestAnyTextIsANameAndNeverASubject(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.net.SetFilter(func(_ string, m bus.Message) membus.Verdict {
			if !isAddress(strings.TrimPrefix(m.Subject, "waystone.node.")) {
				t.Errorf("published to %q", m.Subject)
			}
			return membus.Verdict{}
		})
		for _, name := range []string{"hero/a.b *>", "hero/勇者\n\"", "hero/a/b", "hero/" + strings.Repeat("x", maxName-5)} {
			r.put(a, name)
			b.tell(name, 1)
			wait(time.Second)
			r.wantStream(name, "b", 1)
			if owner, ok, err := b.Owner(t.Context(), name); !ok || owner.Name != "a" {
				t.Errorf("%q: the owner is %v (%v)", name, owner, err)
			}
		}
		if _, ok, err := b.Owner(t.Context(), "hero/nobody"); ok || err != nil {
			t.Errorf("an actor that never ran has an owner: %v", err)
		}
	})
}

func TestMailThatWaitsTogetherSharesABatch(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, _ := r.three()
		r.put(b, "hero/bo")
		batches := 0
		r.net.SetFilter(func(string, bus.Message) membus.Verdict {
			r.with(func() { batches++ })
			time.Sleep(time.Millisecond)
			return membus.Verdict{}
		})
		for i := range uint64(1000) {
			a.tell("hero/bo", i+1)
		}
		a.System().Root.Send(clustered.Named("hero/bo"), &blip{make([]byte, 2*batchSize)})
		wait(time.Second)
		r.wantStream("hero/bo", "a", 1000)
		if got := r.receipts("hero/bo"); batches > 3 || got[len(got)-1].number != 2*batchSize {
			t.Fatalf("%d batches, ending in %+v", batches, got[len(got)-1])
		}
	})
}

func TestStoreRequestsAndWakesReachTheirActors(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, _, _ := r.three()
		worker := r.net.Endpoint("worker")
		publish := func(subject string, message proto.Message) {
			data, _ := proto.Marshal(message)
			if err := worker.Publish(bus.Message{Subject: subject, Data: data}); err != nil {
				t.Error(err)
			}
		}
		if _, err := worker.Subscribe(messages.DefaultSubjects.Store(), "workers", func(m bus.Message) {
			request := &messages.StoreRequest{}
			_ = proto.Unmarshal(m.Data, request)
			publish(m.Reply, &messages.StoreReply{ReplyTo: request.GetReplyTo(), Number: request.GetNumber()})
		}); err != nil {
			t.Fatal(err)
		}
		asker, replies := a.collect()
		a.System().Root.Send(clustered.Store(), &messages.StoreRequest{ReplyTo: asker.Id, Number: 9})
		if reply, _ := (<-replies).Message.(*messages.StoreReply); reply.GetNumber() != 9 {
			t.Errorf("got %v", reply)
		}

		publish(messages.DefaultSubjects.Wake(), &messages.Wake{Actors: []string{"hero/ada", "shard/1"}})
		wait(time.Second)
		if len(r.receipts("hero/ada")) != 1 || len(r.receipts("shard/1")) != 1 {
			t.Error("each actor should be woken once")
		}
	})
}

func TestMailForAnUnreachableOwnerIsBoundedInNumberAndTime(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		a.link.Cut()
		for range maxWaiting + 5 {
			a.tell("hero/ada", 1)
		}
		wait(lookupTimeout + time.Second)
		if a.dropped(queueFull) != 5 || a.dropped(noOwner) != maxWaiting || a.routes.waiting.Load() != 0 || a.routes.find("hero/ada") != nil {
			t.Fatalf("%d overflowed, %d expired, %d still wait", a.dropped(queueFull), a.dropped(noOwner), a.routes.waiting.Load())
		}
	})
}

func TestLookupsAndRoutesAreBounded(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		a.routes.lookups.Add(maxLookups)
		if a.tell("hero/ada", 1); a.dropped(tooManyOpen) != 1 {
			t.Error("a lookup past the limit was not dropped")
		}
		a.routes.lookups.Add(-maxLookups)

		for i := range maxRoutes {
			name := string(rune(i + 0x10000))
			a.routes.add(&route{node: a.incarnation, name: name, owner: "far@1"})
		}
		r.put(a, "hero/ada")
		if size := len(a.routes.some(2 * maxRoutes)); size > maxRoutes {
			t.Errorf("%d routes", size)
		}
	})
}

func TestOutboxIsBoundedAndItsOverflowBringsChanged(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a := r.join("a")
		resume := a.Pause()
		far, large := actor.NewPID("far@1", "x"), &blip{make([]byte, maxOutbox/4)}
		a.System().Root.Send(far, &messages.Probe{})
		wait(0)
		for range 4 {
			a.System().Root.Send(far, large)
		}
		a.System().Root.Send(far, &blip{make([]byte, bus.MaxMessage)})
		resume()
		wait(time.Second)
		if a.dropped(outboxFull) != 1 || a.dropped(unsendable) != 1 || len(r.takeChanges()["a"]) == 0 {
			t.Fatalf("%d overflowed and %d were too large", a.dropped(outboxFull), a.dropped(unsendable))
		}
	})
}

func TestMailThatGoesRoundIsDropped(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		a, b, c := r.three()
		r.put(c, "hero/cy")
		a.post(b.Address(), letter{kind: toName, to: "hero/cy", hops: maxHops}, &messages.Tell{})
		wait(time.Second)
		if b.dropped(tooManyHops) != 1 || len(r.receipts("hero/cy")) != 0 {
			t.Fatalf("dropped %d, delivered %v", b.dropped(tooManyHops), r.receipts("hero/cy"))
		}
	})
}

// sink starts an actor that only counts, and returns a function that sends it mail and waits for that.
func sink(t testing.TB, remote bool) (send func(count int)) {
	r := newRig(t, 1)
	arrived, message := make(chan struct{}, maxWaiting), &blip{make([]byte, 100)}
	counting := func(c *clustered.Config) {
		c.Kinds["sink"] = clustered.Kind{New: func(clustered.Lease) actor.Actor {
			return actor.ReceiveFunc(func(ctx actor.Context) {
				if _, ok := ctx.Message().(*blip); ok {
					arrived <- struct{}{}
				}
			})
		}}
	}
	from, pid := r.join("a", counting), clustered.Named("sink/1")
	send = func(count int) {
		for range count {
			from.System().Root.Send(pid, message)
		}
		for range count {
			<-arrived
		}
	}
	send(100)
	if remote {
		from, pid = r.join("b", counting), clustered.Named("sink/1")
		send(100)
	}
	return send
}

func TestSendingToALocalNameAllocatesNothing(t *testing.T) {
	send := sink(t, false)
	if allocs := testing.AllocsPerRun(1000, func() { send(1) }); allocs != 0 {
		t.Fatalf("%v allocations a message", allocs)
	}
}

func BenchmarkSendToName(b *testing.B) {
	for name, remote := range map[string]bool{"local": false, "remote": true} {
		b.Run(name, func(b *testing.B) {
			send := sink(b, remote)
			b.ReportAllocs()
			b.ResetTimer()
			for left := b.N; left > 0; left -= 100 {
				send(min(left, 100))
			}
		})
	}
}
