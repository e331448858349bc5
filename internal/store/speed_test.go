package store_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/actors/persistence"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus/embedded"
	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// rig is a stand-in for a node, a NATS server and a worker, joined by loopback sockets.
type rig struct {
	*testing.B
	store   *store.Store
	node    *natsbus.Conn
	replies chan []byte
}

const (
	subjects = messages.DefaultSubjects
	inFlight = 8192
)

func (r *rig) check(err error) {
	if err != nil {
		r.Fatal(err)
	}
}

func newRig(b *testing.B, url string) *rig {
	r, logger := &rig{B: b, replies: make(chan []byte, inFlight)}, hclog.NewNullLogger()
	server, err := embedded.Start("127.0.0.1:0", b.TempDir(), logger)
	r.check(err)
	b.Cleanup(server.Close)
	dial := func() *natsbus.Conn {
		conn, err := natsbus.Dial(natsbus.Options{URL: server.URL()}, "bench", logger)
		r.check(err)
		b.Cleanup(conn.Close)
		return conn
	}
	r.store, err = store.Open(b.Context(), url)
	r.check(err)
	b.Cleanup(func() { _ = r.store.Close() })
	worker, err := persistence.Start(assembly.WorkerConfig{Bus: dial(), Subjects: subjects, Store: r.store, Name: "bench"})
	r.check(err)
	b.Cleanup(worker.Close)
	r.node = dial()
	_, err = r.node.Subscribe(subjects.StoreReply("bench"), "", func(m bus.Message) { r.replies <- m.Data })
	r.check(err)
	return r
}

// exchange sends requests, a bounded number at a time, and returns how long it took until all were answered.
func (r *rig) exchange(count int, request func(i int) *messages.StoreRequest) time.Duration {
	start, lost := time.Now(), time.After(20*time.Second)
	for i := range count + inFlight {
		if i >= inFlight {
			var reply messages.StoreReply
			select {
			case data := <-r.replies:
				r.check(proto.Unmarshal(data, &reply))
			case <-lost:
				r.Fatal("a request got no answer")
			}
			if len(reply.GetPagesWritten().GetPages()) == 0 && reply.GetPosts() == nil &&
				(reply.GetLoaded() == nil || reply.GetLoaded().GetStale()) &&
				reply.GetSaved().GetOutcome() != messages.SaveOutcome_SAVE_OUTCOME_COMMITTED {
				r.Fatalf("not confirmed: %v", &reply)
			}
		}
		if i < count {
			data, err := proto.Marshal(request(i))
			r.check(err)
			r.check(r.node.Publish(bus.Message{Subject: subjects.Store(), Reply: subjects.StoreReply("bench"), Data: data}))
		}
	}
	return time.Since(start)
}

// BenchmarkConfirmedPages writes one page for each of many characters, by turns through NATS with a
// request for each page, and directly with a worker's statement, batch size and number of connections.
func BenchmarkConfirmedPages(b *testing.B) {
	const characters, batch, connections = 32768, 1024, 2
	r := newRig(b, pgtest.New(b).Database(b))
	names := make([]string, characters)
	for i := range names {
		names[i] = fmt.Sprintf("bot-%05d", i*7919%characters)
	}
	r.check(r.store.WriteDirectly(b.Context(), names, 1))

	var direct, confirmed time.Duration
	for round := 0; b.Loop(); round++ {
		start := time.Now()
		var group sync.WaitGroup
		for share := range slices.Chunk(names, characters/connections) {
			group.Go(func() {
				for chunk := range slices.Chunk(share, batch) {
					if err := r.store.WriteDirectly(b.Context(), slices.Sorted(slices.Values(chunk)), 2<<(2*round%60)); err != nil {
						b.Error(err)
					}
				}
			})
		}
		group.Wait()
		direct += time.Since(start)

		confirmed += r.exchange(characters, func(i int) *messages.StoreRequest {
			write := &messages.WritePages{Character: names[i], Pages: []*messages.Page{{Scene: "wilds", Bits: 4 << (2 * round % 60)}}}
			return &messages.StoreRequest{ReplyTo: names[i], Body: &messages.StoreRequest_WritePages{WritePages: write}}
		})
	}
	b.ReportMetric(float64(b.N*characters)/direct.Seconds(), "direct-pages/s")
	b.ReportMetric(float64(b.N*characters)/confirmed.Seconds(), "confirmed-pages/s")
	b.ReportMetric(direct.Seconds()/confirmed.Seconds(), "ratio")
}

// BenchmarkBurst has many characters load at once, fetch their posts at once, and save 1 KiB at once.
func BenchmarkBurst(b *testing.B) {
	server := pgtest.New(b)
	for _, count := range []int{150, 1000} {
		b.Run(fmt.Sprint("SQLite/", count), func(b *testing.B) { burst(newRig(b, "sqlite:"+filepath.Join(b.TempDir(), "world.db")), count) })
		b.Run(fmt.Sprint("PostgreSQL/", count), func(b *testing.B) { burst(newRig(b, server.Database(b)), count) })
	}
}

func burst(r *rig, count int) {
	var loads, fetches, saves time.Duration
	name := func(i int) string { return fmt.Sprint("character/bot-", i) }
	for epoch := uint64(1); r.Loop(); epoch++ {
		loads += r.exchange(count, func(i int) *messages.StoreRequest {
			load := &messages.Load{Actor: name(i), Token: fmt.Sprint(epoch), ExpectedEpoch: epoch - 1, Character: name(i)}
			return &messages.StoreRequest{Body: &messages.StoreRequest_Load{Load: load}}
		})
		fetches += r.exchange(count, func(i int) *messages.StoreRequest {
			fetch := &messages.FetchPosts{Actor: name(i), Types: []string{"game.Gift", "game.Bill"}, NowMs: 1}
			return &messages.StoreRequest{Body: &messages.StoreRequest_FetchPosts{FetchPosts: fetch}}
		})
		saves += r.exchange(count, func(i int) *messages.StoreRequest {
			save := &messages.Save{Actor: name(i), Epoch: epoch, Version: epoch, Record: make([]byte, 1024)}
			return &messages.StoreRequest{Body: &messages.StoreRequest_Save{Save: save}}
		})
	}
	for unit, total := range map[string]time.Duration{"loads-ms": loads, "fetches-ms": fetches, "saves-ms": saves} {
		r.ReportMetric(total.Seconds()*1000/float64(r.N), unit)
	}
}
