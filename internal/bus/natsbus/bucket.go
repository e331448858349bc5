package natsbus

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/waystone-engine/waystone/internal/bus"
)

// streamPrefix and a bucket's name make that of its stream.
const streamPrefix = "KV_"

// bucket is a bus.Bucket on a JetStream key-value store.
type bucket struct {
	shelf *shelf
	kv    jetstream.KeyValue
}

func (b *bucket) Get(ctx context.Context, key string) (bus.Entry, error) {
	entry, err := b.kv.Get(ctx, key)
	if err != nil {
		return bus.Entry{}, b.translate(err)
	}
	return bus.Entry{Key: key, Value: entry.Value(), Revision: entry.Revision()}, nil
}

// Latest uses the older API, because the newer always takes a direct get, which any replica answers.
func (b *bucket) Latest(ctx context.Context, key string) (bus.Entry, error) {
	js, err := b.shelf.js.Conn().JetStream()
	if err != nil {
		return bus.Entry{}, b.translate(err)
	}
	m, err := js.GetLastMsg(streamPrefix+b.kv.Bucket(), b.subjectPrefix()+key, nats.Context(ctx))
	switch {
	case errors.Is(err, nats.ErrMsgNotFound), err == nil && isMarker(m.Header):
		return bus.Entry{}, bus.ErrNotFound
	case err != nil:
		return bus.Entry{}, b.translate(err)
	}
	return bus.Entry{Key: key, Value: m.Data, Revision: m.Sequence}, nil
}

func (b *bucket) subjectPrefix() string { return "$KV." + b.kv.Bucket() + "." }

// isMarker says whether a record stands for a deleted key.
func isMarker(header nats.Header) bool {
	return header.Get("KV-Operation") != "" || header.Get(jetstream.MarkerReasonHeader) != ""
}

func (b *bucket) Swap(ctx context.Context, key string, value []byte, revision uint64) (written uint64, err error) {
	err = whenFree(ctx, func() (err error) {
		if revision == 0 {
			written, err = b.kv.Create(ctx, key, value)
		} else {
			written, err = b.kv.Update(ctx, key, value, revision)
		}
		return err
	})
	return written, b.translate(err)
}

func (b *bucket) Delete(ctx context.Context, key string, revision uint64) error {
	if revision == 0 {
		return bus.ErrConflict // The library would delete whatever is there.
	}
	return b.translate(whenFree(ctx, func() error {
		return b.kv.Purge(ctx, key, jetstream.LastRevision(revision), jetstream.PurgeTTL(markerLife))
	}))
}

// whenFree repeats a write for as long as its key is busy. A replicated bucket refuses a write,
// without comparing revisions, while another to the same key is under way, and for a moment after
// it has acknowledged that one. The library calls this a mismatch, but the revision may be right.
func whenFree(ctx context.Context, write func() error) error {
	for pause := busyFirstPause; ; pause *= 2 {
		err := write()
		refusal, refused := errors.AsType[*jetstream.APIError](err)
		if !refused || refusal.ErrorCode != jetstream.JSErrCodeStreamWrongLastSequenceConstant || pause > busyLastPause {
			return err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return fmt.Errorf("another write to the key is under way: %w", ctx.Err())
		}
	}
}

func (b *bucket) translate(err error) error {
	refusal, refused := errors.AsType[*jetstream.APIError](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jetstream.ErrKeyNotFound):
		return bus.ErrNotFound
	case refused && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence:
		return bus.ErrConflict
	case !refused && !errors.Is(err, context.Canceled):
		// A lost bucket shows as "no responders", or as a timeout if anybody subscribes to ">".
		b.shelf.repair()
	}
	return fmt.Errorf("bucket %s: %w", b.kv.Bucket(), plainly(err))
}

// List reads the bucket's stream with batched direct gets. The library's own listing makes and
// deletes a consumer, which is too dear for something that every node does twice a second.
func (b *bucket) List(ctx context.Context) ([]bus.Entry, error) {
	conn := b.shelf.js.Conn()
	replies, err := conn.SubscribeSync(conn.NewInbox())
	if err != nil {
		return nil, b.translate(err)
	}
	defer func() { _ = replies.Unsubscribe() }()

	found := map[string]bus.Entry{}
	for from := uint64(1); from != 0 && len(found) < maxListed; {
		if from, err = b.readPage(ctx, replies, from, found); err != nil {
			return nil, b.translate(err)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b bus.Entry) int { return strings.Compare(a.Key, b.Key) }), nil
}

// readPage adds the records from a revision on, and returns where the next page starts, or 0.
func (b *bucket) readPage(ctx context.Context, replies *nats.Subscription, from uint64, found map[string]bus.Entry) (next uint64, err error) {
	prefix := b.subjectPrefix()
	request := fmt.Appendf(nil, `{"seq":%d,"batch":%d,"max_bytes":%d,"next_by_subj":"%s>"}`, from, listPage, listPageBytes, prefix)
	if err := b.shelf.js.Conn().PublishRequest("$JS.API.DIRECT.GET."+streamPrefix+b.kv.Bucket(), replies.Subject, request); err != nil {
		return 0, err
	}
	var last uint64
	for count := 0; count <= listPage; count++ {
		m, err := replies.NextMsgWithContext(ctx)
		if err != nil {
			return 0, err
		}
		// Each reply names the record before it. A missing one would pass for a node that has left.
		if before := m.Header.Get("Nats-Last-Sequence"); before != "" && before != strconv.FormatUint(last, 10) {
			return 0, errors.New("part of the listing was lost")
		}
		switch status := m.Header.Get(statusHeader); {
		case status == "204" && m.Header.Get("Nats-Num-Pending") != "0":
			return last + 1, nil
		case status == "204", status == "404":
			return 0, nil
		case status != "":
			return 0, fmt.Errorf("the listing failed with status %s %s", status, m.Header.Get("Description"))
		}
		if last, err = strconv.ParseUint(m.Header.Get(jetstream.SequenceHeader), 10, 64); err != nil {
			return 0, fmt.Errorf("a listed record has no revision: %w", err)
		}
		key := strings.TrimPrefix(m.Header.Get(jetstream.SubjectHeader), prefix)
		if isMarker(m.Header) {
			delete(found, key)
		} else {
			found[key] = bus.Entry{Key: key, Value: m.Data, Revision: last}
		}
	}
	return 0, errors.New("the listing is longer than was asked for")
}
