package cluster

import (
	"context"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// timedBucket bounds each call to a bucket, and stands still with its node.
type timedBucket struct {
	bucket bus.Bucket
	gate   *gate
	// slots, if not nil, bounds the calls that are under way.
	slots chan struct{}
}

func (b timedBucket) call(ctx context.Context, timeout time.Duration, call func(context.Context) error) error {
	if b.slots != nil {
		select {
		case b.slots <- struct{}{}:
			defer func() { <-b.slots }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	if !b.gate.stand() {
		return errOver
	}
	defer b.gate.stand()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return call(ctx)
}

func (b timedBucket) get(ctx context.Context, key string) (entry bus.Entry, err error) {
	err = b.call(ctx, bucketTimeout, func(ctx context.Context) error {
		entry, err = b.bucket.Get(ctx, key)
		return err
	})
	return entry, err
}

func (b timedBucket) latest(ctx context.Context, key string) (entry bus.Entry, err error) {
	err = b.call(ctx, bucketTimeout, func(ctx context.Context) error {
		entry, err = b.bucket.Latest(ctx, key)
		return err
	})
	return entry, err
}

func (b timedBucket) list(ctx context.Context, timeout time.Duration) (entries []bus.Entry, err error) {
	err = b.call(ctx, timeout, func(ctx context.Context) error {
		entries, err = b.bucket.List(ctx)
		return err
	})
	return entries, err
}

func (b timedBucket) swap(ctx context.Context, key string, value []byte, revision uint64) (written uint64, err error) {
	err = b.call(ctx, bucketTimeout, func(ctx context.Context) error {
		written, err = b.bucket.Swap(ctx, key, value, revision)
		return err
	})
	return written, err
}

func (b timedBucket) remove(ctx context.Context, key string, revision uint64) error {
	return b.call(ctx, bucketTimeout, func(ctx context.Context) error { return b.bucket.Delete(ctx, key, revision) })
}
