package bus_test

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus/embedded"
	"github.com/waystone-engine/waystone/internal/bus/natstest"
)

// process is one process's link to a network.
type process struct {
	bus.Bus
	buckets func() (members, owners bus.Bucket)
	close   func()
}

// onBoth holds the simulated network to what the real one does.
func onBoth(t *testing.T, test func(t *testing.T, a, b process)) {
	t.Run("membus", func(t *testing.T) {
		network := membus.New(1)
		t.Cleanup(network.Close)
		connect := func() process {
			e := network.Endpoint("test")
			return process{e, func() (_, _ bus.Bucket) { return e.Bucket("members"), e.Bucket("owners") }, e.Close}
		}
		test(t, connect(), connect())
	})
	t.Run("natsbus", func(t *testing.T) {
		server, err := embedded.Start("127.0.0.1:0", t.TempDir(), hclog.NewNullLogger())
		must(t, err)
		t.Cleanup(server.Close)
		connect := func(options natsbus.Options) process {
			conn, err := natsbus.Dial(options, "test", hclog.NewNullLogger())
			must(t, err)
			t.Cleanup(conn.Close)
			return process{conn, func() (_, _ bus.Bucket) {
				members, owners, err := conn.Buckets(t.Context(), "test")
				must(t, err)
				return members, owners
			}, conn.Close}
		}
		test(t, connect(server.Options()), connect(natsbus.Options{URL: server.URL()}))
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p process) listen(t *testing.T, subject, queue string, into chan bus.Message) (cancel func()) {
	t.Helper()
	cancel, err := p.Subscribe(subject, queue, func(m bus.Message) { into <- m })
	must(t, err)
	return cancel
}

func (p process) say(t *testing.T, subject, text string) {
	t.Helper()
	must(t, p.Publish(bus.Message{Subject: subject, Data: []byte(text)}))
}

func wantTexts(t *testing.T, got chan bus.Message, texts ...string) {
	t.Helper()
	for _, want := range texts {
		if m := natstest.Next(t, got); string(m.Data) != want {
			t.Fatalf("got %.40q on %s, want %.40q", m.Data, m.Subject, want)
		}
	}
}

func TestEverySubscriberGetsASendersMessagesInOrder(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		own, other := make(chan bus.Message, 500), make(chan bus.Message, 500)
		a.listen(t, "s", "", own)
		b.listen(t, "s", "", other)
		var buffer []byte
		var texts []string
		for i := range 500 {
			buffer = fmt.Append(buffer[:0], i) // The bus may not keep it.
			texts = append(texts, string(buffer))
			must(t, a.Publish(bus.Message{Subject: "s", Data: buffer}))
		}
		wantTexts(t, own, texts...)
		wantTexts(t, other, texts...)
	})
}

func TestWildcardsMatchWholeTokens(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		one, rest := make(chan bus.Message, 8), make(chan bus.Message, 8)
		b.listen(t, "s.*", "", one)
		b.listen(t, "s.>", "", rest)
		for _, subject := range []string{"s", "ss.x", "s.x.y", "s.node@1"} {
			a.say(t, subject, subject)
		}
		wantTexts(t, one, "s.node@1")
		wantTexts(t, rest, "s.x.y", "s.node@1")
	})
}

func TestQueueGivesEachMessageToOneSubscriber(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		const count = 100
		shares := []chan bus.Message{make(chan bus.Message, count), make(chan bus.Message, count)}
		a.listen(t, "s", "workers", shares[0])
		b.listen(t, "s", "workers", shares[1])
		for i := range count {
			a.say(t, "s", fmt.Sprint(i))
		}
		natstest.Until(t, "all arrive", func() bool { return len(shares[0])+len(shares[1]) >= count })
		seen := map[string]bool{}
		for _, share := range shares {
			if len(share) == 0 {
				t.Error("a subscriber got nothing")
			}
			for len(share) > 0 {
				seen[string((<-share).Data)] = true
			}
		}
		if len(seen) != count {
			t.Errorf("got %d different messages, want %d", len(seen), count)
		}
	})
}

func TestRequestThatNobodyTakesGetsNoReply(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		requests, replies := make(chan bus.Message, 2), make(chan bus.Message, 2)
		a.listen(t, "reply", "", replies)
		b.listen(t, "somebody", "", requests)
		must(t, a.Publish(bus.Message{Subject: "nobody", Reply: "reply"}))
		must(t, a.Publish(bus.Message{Subject: "somebody", Reply: "reply"}))
		b.say(t, natstest.Next(t, requests).Reply, "answer")
		wantTexts(t, replies, "answer")
	})
}

func TestCancelledSubscriberLeavesItsQueue(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		got := make(chan bus.Message, 20)
		b.listen(t, "s", "workers", make(chan bus.Message, 20))()
		b.listen(t, "s", "workers", got)
		for range 20 {
			a.say(t, "s", "work")
			wantTexts(t, got, "work")
		}
	})
}

func TestLargestMessageArrivesWholeAndInItsTurn(t *testing.T) {
	large := bytes.Repeat([]byte(rand.Text()), bus.MaxMessage/26+1)
	onBoth(t, func(t *testing.T, a, b process) {
		got := make(chan bus.Message, 3)
		b.listen(t, "s.>", "", got)
		a.say(t, "s.x", "before")
		if err := a.Publish(bus.Message{Subject: "s.x", Data: large[:bus.MaxMessage+1]}); err == nil {
			t.Error("a message over the limit was taken")
		}
		must(t, a.Publish(bus.Message{Subject: "s.x", Reply: "r", Data: large[:bus.MaxMessage]}))
		a.say(t, "s.x", "after")

		wantTexts(t, got, "before")
		if m := natstest.Next(t, got); m.Subject != "s.x" || m.Reply != "r" || !bytes.Equal(m.Data, large[:bus.MaxMessage]) {
			t.Fatalf("got %d bytes on %q with reply %q", len(m.Data), m.Subject, m.Reply)
		}
		wantTexts(t, got, "after")
	})
}

func TestClosingSendsWhatWasPublishedAndRefusesMore(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		got := make(chan bus.Message, 1)
		a.listen(t, "s", "", got)
		members, _ := b.buckets()
		b.say(t, "s", "last words")
		b.close()
		wantTexts(t, got, "last words")

		_, subscribing := b.Subscribe("s", "", func(bus.Message) {})
		_, listing := members.List(t.Context())
		if publishing := b.Publish(bus.Message{Subject: "s"}); publishing == nil || subscribing == nil || listing == nil {
			t.Errorf("got %v, %v and %v, want three errors", publishing, subscribing, listing)
		}
	})
}
