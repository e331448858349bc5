package membus

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// store is a bucket's contents. An entry with revision 0 is absent.
type store struct {
	entries  map[string]bus.Entry
	revision uint64
	// undo holds what recent writes replaced, oldest first, from which a stale read is made.
	undo []replaced
}

type replaced struct {
	entry bus.Entry
	at    time.Time
}

func (s *store) write(key string, value []byte, expected uint64, remove bool) (uint64, error) {
	old := s.entries[key]
	if old.Revision != expected || remove && expected == 0 {
		return 0, bus.ErrConflict
	}
	now := time.Now()
	for len(s.undo) > 0 && now.Sub(s.undo[0].at) > maxStaleness {
		s.undo = s.undo[1:]
	}
	old.Key = key
	s.undo = append(s.undo, replaced{old, now})
	s.revision++
	if remove {
		delete(s.entries, key)
	} else {
		s.entries[key] = bus.Entry{Key: key, Value: slices.Clone(value), Revision: s.revision}
	}
	return s.revision, nil
}

// asOf returns the entries as they were before the writes of the last while.
func (s *store) asOf(lag time.Duration) map[string]bus.Entry {
	if lag == 0 {
		return s.entries
	}
	entries := maps.Clone(s.entries)
	for _, write := range slices.Backward(s.undo) {
		if time.Since(write.at) >= lag {
			break
		}
		if entries[write.entry.Key] = write.entry; write.entry.Revision == 0 {
			delete(entries, write.entry.Key)
		}
	}
	return entries
}

// Bucket returns the endpoint's way to a bucket, which all endpoints that name it share.
func (e *Endpoint) Bucket(name string) bus.Bucket { return bucket{e, name} }

type bucket struct {
	endpoint *Endpoint
	name     string
}

func (b bucket) Get(ctx context.Context, key string) (bus.Entry, error) { return b.get(ctx, key, true) }

func (b bucket) Latest(ctx context.Context, key string) (bus.Entry, error) {
	return b.get(ctx, key, false)
}

func (b bucket) get(ctx context.Context, key string, mayLag bool) (entry bus.Entry, err error) {
	err = b.read(ctx, mayLag, func(entries map[string]bus.Entry) { entry = entries[key] })
	if err == nil && entry.Revision == 0 {
		err = bus.ErrNotFound
	}
	entry.Value = slices.Clone(entry.Value)
	return entry, err
}

func (b bucket) List(ctx context.Context) (listed []bus.Entry, err error) {
	err = b.read(ctx, true, func(entries map[string]bus.Entry) {
		for _, entry := range entries {
			entry.Value = slices.Clone(entry.Value)
			listed = append(listed, entry)
		}
	})
	slices.SortFunc(listed, func(a, b bus.Entry) int { return strings.Compare(a.Key, b.Key) })
	return listed, err
}

func (b bucket) Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error) {
	return b.write(ctx, key, value, revision, false)
}

func (b bucket) Delete(ctx context.Context, key string, revision uint64) error {
	_, err := b.write(ctx, key, nil, revision, true)
	return err
}

func (b bucket) read(ctx context.Context, mayLag bool, take func(map[string]bus.Entry)) error {
	n := b.endpoint.network
	return b.call(ctx, func(s *store) bool {
		var lag time.Duration
		if mayLag && n.chance(n.faults.StaleReads) {
			lag = n.upTo(maxStaleness)
		}
		take(s.asOf(lag))
		return true
	})
}

func (b bucket) write(ctx context.Context, key string, value []byte, revision uint64, remove bool) (written uint64, refusal error) {
	n := b.endpoint.network
	if err := b.call(ctx, func(s *store) bool {
		if n.chance(n.faults.LostWrites) {
			return false
		}
		written, refusal = s.write(key, value, revision, remove)
		return !n.chance(n.faults.LostReplies)
	}); err != nil {
		return 0, err
	}
	return written, refusal
}

// call takes a request to the store and its answer back, if there is one.
func (b bucket) call(ctx context.Context, serve func(*store) (answered bool)) error {
	e, n := b.endpoint, b.endpoint.network
	if err := b.travel(ctx); err != nil {
		return err
	}
	n.mu.Lock()
	if n.stores[b.name] == nil {
		n.stores[b.name] = &store{entries: map[string]bus.Entry{}}
	}
	answered := serve(n.stores[b.name])
	n.mu.Unlock()
	if !answered {
		select {
		case <-ctx.Done():
		case <-e.life.Done():
		}
	}
	return b.travel(ctx)
}

func (b bucket) travel(ctx context.Context) error {
	e, n := b.endpoint, b.endpoint.network
	e.awake(ctx)
	n.mu.Lock()
	latency, reachable := n.latency(), e.reachable()
	n.mu.Unlock()
	if !reachable {
		return ErrUnreachable
	}
	if latency > 0 {
		select {
		case <-time.After(latency):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
