// Package link owns the packet inside the encryption and its rules, for both ends: sequences and
// acks, the reliable ordered channel, keep-alives, and the estimates of round trip and loss. It has
// no socket, clock or goroutine. docs/protocol.md specifies it.
package link

import (
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/waystone-engine/waystone/ack"
)

var (
	// ErrFull means that the peer is not confirming messages as fast as they are sent.
	ErrFull = errors.New("the reliable channel's send queue is full")
	// ErrTooLarge from Read is final: the channel cannot get past that message, so close the link.
	ErrTooLarge = fmt.Errorf("a reliable message is larger than %d bytes", MaxMessage)
	// ErrMalformed marks a packet that changed nothing because it breaks the protocol.
	ErrMalformed = errors.New("malformed packet")
	// ErrRepeat marks a packet that has been read before, or is too old to tell. Networks do this.
	ErrRepeat = errors.New("repeated or late packet")

	errNeverSent = fmt.Errorf("%w: it confirms a packet that was never sent", ErrMalformed)
	errScattered = fmt.Errorf("%w: its reliable data leaves too many gaps", ErrMalformed)
)

// Handler takes what Read finds in a packet, in the order of its methods. It may not keep the
// slices, and it may call any method of the Endpoint but Read.
type Handler interface {
	// Acked gets the note of each own packet that is newly confirmed, oldest first.
	Acked(note uint32)
	// Unreliable gets the packet's body, unless that is empty. An error leaves the packet
	// unconfirmed.
	Unreliable(body []byte) error
	// Message gets each reliable message once, in order.
	Message(message []byte)
}

// SendOptions says how a reliable message is sent.
type SendOptions struct {
	// Urgent repeats the message and all before it in every packet until it is confirmed, while
	// they fit in one. A loss then costs one packet's interval instead of a round trip.
	Urgent bool
	// Tag, unless it is 0, is what Confirmed returns once the message has arrived.
	Tag uint64
}

// Endpoint is one end of a link. The zero value is ready, and is for one goroutine at a time.
//
// Its owner passes each packet to Read, and calls Write once a tick with a body of up to Room
// bytes. After Read, after Send, and about every AckDelay, it calls Write for as long as Due is true.
type Endpoint struct {
	origin time.Time // of stamps

	received    ack.Window
	latestAt    time.Time // when the newest packet in received arrived
	unanswered  int       // packets received since the last one was written
	answerBy    time.Time // zero unless reliable data is among them
	lastHeard   time.Time
	keepAliveAt time.Time

	estimate estimate
	outbox   outbox
	inbox    inbox
	flight   flight
}

// RingSize is the bytes at the end of an Endpoint of which a packet touches only a few.
const RingSize = unsafe.Sizeof(flight{}.ring)

// Send queues a copy of message on the reliable channel. It fails with ErrTooLarge or ErrFull, and
// then queues nothing.
func (e *Endpoint) Send(message []byte, options SendOptions) error {
	return e.outbox.add(message, options)
}

// Confirmed is the tag of the last tagged message that the peer has, with all before it.
func (e *Endpoint) Confirmed() uint64 { return e.outbox.confirmed }

// Queued is how many bytes of reliable data the peer has yet to confirm.
func (e *Endpoint) Queued() int { return e.outbox.stream.len() }

// RoundTrip is the smoothed round trip, without the time that the peer held its acks. It is 0 until
// the first ack.
func (e *Endpoint) RoundTrip() time.Duration { return e.estimate.roundTrip }

// Jitter is the mean deviation of the round trip.
func (e *Endpoint) Jitter() time.Duration { return e.estimate.jitter }

// Loss is the recent share of own packets that were not confirmed, from 0 to 1.
func (e *Endpoint) Loss() float64 { return e.estimate.loss }

// LastHeard is when Read last took a packet. It is zero before the first.
func (e *Endpoint) LastHeard() time.Time { return e.lastHeard }

func (e *Endpoint) stamp(now time.Time) stamp {
	if e.origin.IsZero() {
		e.origin = now
	}
	return stamp(now.Sub(e.origin) / time.Microsecond)
}
