// Package bus is what nodes and workers need of NATS, so that tests can put a simulated network in
// its place.
package bus

import (
	"context"
	"errors"
)

// MaxMessage is the largest message in bytes. One that NATS would refuse travels in parts.
const MaxMessage = 32 << 20

// Message is one message on a subject.
type Message struct {
	Subject string
	Reply   string
	Data    []byte
}

// Bus carries messages at most once. A message may be lost without a word.
type Bus interface {
	// Publish does not wait for an answer, and does not keep the data. A full socket can hold it up
	// for seconds, so no tick may call it.
	Publish(Message) error
	// Subscribe calls handle for each message on a subject, one at a time. Of the subscribers that
	// name one queue, only one gets a message. The handler may keep the data.
	Subscribe(subject, queue string, handle func(Message)) (cancel func(), err error)
}

// Errors that a Bucket returns.
var (
	ErrNotFound = errors.New("no such key")
	ErrConflict = errors.New("the key has another revision")
)

// Entry is a key's value at one revision.
type Entry struct {
	Key      string
	Value    []byte
	Revision uint64
}

// Bucket is a key-value store with compare-and-swap. Reads may be stale; writes never are. After
// any other error than ErrConflict, a write may or may not have happened.
type Bucket interface {
	Get(ctx context.Context, key string) (Entry, error)
	// Latest is a dearer Get, which asks the replica that takes the writes. It can be stale only
	// while another replica takes over from that one.
	Latest(ctx context.Context, key string) (Entry, error)
	// List returns the entries in the order of their keys.
	List(ctx context.Context) ([]Entry, error)
	// Swap writes a value if the key is at a revision, or with revision 0, if it is absent.
	Swap(ctx context.Context, key string, value []byte, revision uint64) (uint64, error)
	// Delete removes a key if it is at a revision.
	Delete(ctx context.Context, key string, revision uint64) error
}
