package natsbus_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natstest"
)

func members(t *testing.T, conn *natsbus.Conn) bus.Bucket {
	t.Helper()
	bucket, _, err := conn.Buckets(t.Context(), "test")
	must(t, err)
	return bucket
}

func jetStream(t *testing.T, conn *natsbus.Conn) jetstream.JetStream {
	t.Helper()
	js, err := jetstream.New(conn.NATS())
	must(t, err)
	return js
}

// soon gives a call as long as a node does.
func soon(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestNATSWithoutJetStreamIsNamedAsSuch(t *testing.T) {
	server := natstest.New(t)
	server.Options.JetStream = false
	_, _, err := server.Start().Dial().Buckets(t.Context(), "test")
	wantLine(t, err, server.Host()+" has no JetStream")
}

func TestBucketMadeByHandWithOtherSettingsIsRefused(t *testing.T) {
	for want, config := range map[string]jetstream.KeyValueConfig{
		"per-key TTLs": {Bucket: "test_members"},
		"expire":       {Bucket: "test_owners", LimitMarkerTTL: time.Minute, TTL: time.Hour},
	} {
		conn := natstest.New(t).Start().Dial()
		_, err := jetStream(t, conn).CreateKeyValue(t.Context(), config)
		must(t, err)
		_, _, err = conn.Buckets(t.Context(), "test")
		wantLine(t, err, config.Bucket, want, "delete it")
	}
}

func TestListingIsWholeHoweverItIsPaged(t *testing.T) {
	for name, test := range map[string]struct {
		keys, size int
		maxPending int64
	}{
		"by its records": {keys: 4200, size: 10},
		// The server ends a page at max_pending bytes too.
		"by its bytes": {keys: 40, size: 100_000, maxPending: 2 << 20},
	} {
		t.Run(name, func(t *testing.T) {
			server := natstest.New(t)
			server.Options.MaxPending = test.maxPending
			conn := server.Start().Dial()
			bucket := members(t, conn)
			for i := range test.keys {
				_, err := bucket.Swap(t.Context(), fmt.Sprint(i), make([]byte, test.size), 0)
				must(t, err)
			}
			if listed, err := bucket.List(soonEnough(t)); err != nil || len(listed) != test.keys {
				t.Fatalf("listed %d of %d (%v)", len(listed), test.keys, err)
			}
		})
	}
}

func soonEnough(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), natstest.Patience)
	t.Cleanup(cancel)
	return ctx
}

func TestLostBucketIsMadeAgainEvenWhileSomebodyWatchesEverySubject(t *testing.T) {
	t.Parallel()
	conn := natstest.New(t).Start().Dial()
	bucket := members(t, conn)
	revision, err := bucket.Swap(t.Context(), "a", nil, 0)
	must(t, err)
	// With a subscriber, a request times out where it would have had "no responders".
	_, err = conn.NATS().Subscribe(">", func(*nats.Msg) {})
	must(t, err)
	must(t, jetStream(t, conn).DeleteKeyValue(t.Context(), "test_members"))

	natstest.Until(t, "the old revision is refused", func() bool {
		_, err := bucket.Swap(soon(t), "a", nil, revision)
		return errors.Is(err, bus.ErrConflict)
	})
}

func TestBucketsWaitForAnElectionAndHaveThreeReplicas(t *testing.T) {
	t.Parallel()
	servers := natstest.NewCluster(t)
	log := &logLines{}
	conn := dial(t, natsbus.Options{URL: servers[0].Start().Host()}, log)

	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, _, err := conn.Buckets(brief, "test")
	wantLine(t, err, "is not ready", "3 servers")

	opened := make(chan error, 2)
	for _, conn := range []*natsbus.Conn{conn, servers[0].Dial()} {
		go func() {
			_, _, err := conn.Buckets(t.Context(), "test")
			opened <- err
		}()
	}
	natstest.Until(t, "it says that it waits", func() bool { return strings.Count(log.String(), "waiting for JetStream") == 2 })
	servers[1].Start()
	servers[2].Start()
	must(t, natstest.Next(t, opened))
	must(t, natstest.Next(t, opened))

	js := jetStream(t, conn)
	for _, name := range []string{"KV_test_members", "KV_test_owners"} {
		stream, err := js.Stream(t.Context(), name)
		must(t, err)
		if info := stream.CachedInfo(); info.Config.Replicas != 3 || len(info.Cluster.Replicas) != 2 {
			t.Errorf("%s has %d replicas: %+v", name, info.Config.Replicas, info.Cluster)
		}
	}

	t.Run("the latest read is never stale", func(t *testing.T) {
		bucket := members(t, conn)
		var revision uint64
		for range 100 {
			revision, err = bucket.Swap(t.Context(), "a", nil, revision)
			must(t, err)
			if got, err := bucket.Latest(soonEnough(t), "a"); err != nil || got.Revision != revision {
				t.Fatalf("read revision %d (%v) after writing %d", got.Revision, err, revision)
			}
		}
	})
	t.Run("rivals for a key are told who won", func(t *testing.T) {
		bucket := members(t, conn)
		revision, err := bucket.Swap(t.Context(), "b", nil, 0)
		must(t, err)
		swap := func() error {
			_, err := bucket.Swap(t.Context(), "b", nil, revision)
			return err
		}
		for range 20 {
			wantOneWinner(t, swap)
			latest, err := bucket.Latest(soonEnough(t), "b")
			must(t, err)
			revision = latest.Revision
		}
		wantOneWinner(t, func() error { return bucket.Delete(t.Context(), "b", revision) })
	})
	t.Run("a bucket with one replica is warned of", func(t *testing.T) {
		_, err := js.CreateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: "old_owners", LimitMarkerTTL: time.Minute})
		must(t, err)
		_, _, err = conn.Buckets(t.Context(), "old")
		if must(t, err); strings.Count(log.String(), "too few replicas") != 1 {
			t.Errorf("logged %s", log)
		}
	})
}

// wantOneWinner makes the same write many times at once, and checks that all but one get a conflict.
func wantOneWinner(t *testing.T, write func() error) {
	t.Helper()
	const rivals = 8
	outcomes := make(chan error, rivals)
	for range rivals {
		go func() { outcomes <- write() }()
	}
	winners := 0
	for range rivals {
		if err := natstest.Next(t, outcomes); !errors.Is(err, bus.ErrConflict) {
			must(t, err)
			winners++
		}
	}
	if winners != 1 {
		t.Fatalf("%d of %d rivals won", winners, rivals)
	}
}
