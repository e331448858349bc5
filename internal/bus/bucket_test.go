package bus_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/waystone-engine/waystone/internal/bus"
)

func put(t *testing.T, b bus.Bucket, key, value string, revision uint64) bus.Entry {
	t.Helper()
	written, err := b.Swap(t.Context(), key, []byte(value), revision)
	must(t, err)
	if written <= revision {
		t.Fatalf("revision %d follows %d", written, revision)
	}
	return bus.Entry{Key: key, Value: []byte(value), Revision: written}
}

// wantEntries checks every way to read a bucket that holds the entries, and no key "gone".
func wantEntries(t *testing.T, b bus.Bucket, want ...bus.Entry) {
	t.Helper()
	if got, err := b.List(t.Context()); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("listed %v (%v), want %v", got, err, want)
	}
	for _, read := range []func(context.Context, string) (bus.Entry, error){b.Get, b.Latest} {
		for _, entry := range want {
			if got, err := read(t.Context(), entry.Key); err != nil || !reflect.DeepEqual(got, entry) {
				t.Fatalf("got %v (%v), want %v", got, err, entry)
			}
		}
		if got, err := read(t.Context(), "gone"); !errors.Is(err, bus.ErrNotFound) {
			t.Fatalf("got %v (%v), want no such key", got, err)
		}
	}
}

// wantConflicts checks that neither a write nor a deletion passes at any of the revisions.
func wantConflicts(t *testing.T, b bus.Bucket, key string, revisions ...uint64) {
	t.Helper()
	for _, revision := range revisions {
		_, swapping := b.Swap(t.Context(), key, []byte("wrong"), revision)
		if deleting := b.Delete(t.Context(), key, revision); !errors.Is(swapping, bus.ErrConflict) || !errors.Is(deleting, bus.ErrConflict) {
			t.Errorf("at revision %d: got %v and %v, want conflicts", revision, swapping, deleting)
		}
	}
}

func TestProcessesShareABucketAndBucketsShareNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		mine, _ := a.buckets()
		yours, other := b.buckets()
		second, first := put(t, mine, "b-_Z", "2", 0), put(t, mine, "a", "1", 0)
		wantEntries(t, yours, first, second)
		wantEntries(t, other)
	})
}

func TestWritesNeedTheLatestRevision(t *testing.T) {
	onBoth(t, func(t *testing.T, a, _ process) {
		bucket, _ := a.buckets()
		old := put(t, bucket, "k", "old", 0)
		current := put(t, bucket, "k", "new", old.Revision)
		wantConflicts(t, bucket, "k", 0, old.Revision, current.Revision+1)
		wantConflicts(t, bucket, "gone", current.Revision)
		wantEntries(t, bucket, current)
	})
}

func TestDeletedKeyIsAbsentAndItsRevisionNeverReturns(t *testing.T) {
	onBoth(t, func(t *testing.T, a, _ process) {
		bucket, _ := a.buckets()
		old := put(t, bucket, "gone", "old", 0)
		must(t, bucket.Delete(t.Context(), "gone", old.Revision))
		wantEntries(t, bucket)
		wantConflicts(t, bucket, "gone", old.Revision)
		put(t, bucket, "gone", "again", 0)
		wantConflicts(t, bucket, "gone", 0, old.Revision)
	})
}

func TestOneOfManyRivalsTakesAKey(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b process) {
		mine, _ := a.buckets()
		yours, _ := b.buckets()
		for round := range 10 { // After the first, they race for a key that was deleted.
			var winners, revision atomic.Uint64
			var rivals sync.WaitGroup
			for _, bucket := range []bus.Bucket{mine, yours, mine, yours} {
				rivals.Go(func() {
					if written, err := bucket.Swap(t.Context(), "k", fmt.Append(nil, round), 0); err == nil {
						winners.Add(1)
						revision.Store(written)
					} else if !errors.Is(err, bus.ErrConflict) {
						t.Error(err)
					}
				})
			}
			if rivals.Wait(); winners.Load() != 1 {
				t.Fatalf("round %d had %d winners", round, winners.Load())
			}
			must(t, mine.Delete(t.Context(), "k", revision.Load()))
		}
	})
}

func TestCallsEndWithTheirContext(t *testing.T) {
	onBoth(t, func(t *testing.T, a, _ process) {
		bucket, _ := a.buckets()
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		_, getting := bucket.Get(ctx, "k")
		_, latest := bucket.Latest(ctx, "k")
		_, listing := bucket.List(ctx)
		_, swapping := bucket.Swap(ctx, "k", nil, 0)
		for _, err := range []error{getting, latest, listing, swapping, bucket.Delete(ctx, "k", 1)} {
			if !errors.Is(err, context.Canceled) {
				t.Errorf("got %v", err)
			}
		}
	})
}
