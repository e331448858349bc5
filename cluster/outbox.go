package cluster

import (
	"context"
	"fmt"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// outbox keeps actors from ever waiting for the bus. Letters to one node that come while the
// publisher is busy or waking share a batch, so batches grow with the load and need no timer.
type outbox struct {
	wake signal

	mu      sync.Mutex
	parcels []parcel
	open    map[string]int // by address, the parcel that takes its next letter
	bytes   int
	spare   [][]byte
	// overflowed is set when mail was dropped, until the publisher has reported that.
	overflowed bool
}

// parcel is a batch for the node at address, a request for the store, or a flush's place in the line.
type parcel struct {
	address string
	data    []byte
	reached chan struct{}
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// post sends a message in a letter.
func (n *incarnation) post(address string, l letter, message any) {
	buffer, _ := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	err := l.pack((*buffer)[:0], message)
	if err == nil && len(l.payload) > bus.MaxMessage-batchSize {
		err = fmt.Errorf("%s of %d bytes is too large", l.typeName, len(l.payload))
	}
	if err != nil {
		n.drop(unsendable, "to", l.to, "error", err)
		return
	}
	n.tell(address, l)
	if cap(l.payload) <= batchSize {
		*buffer = l.payload
	}
}

// tell sends a letter as it is.
func (n *incarnation) tell(address string, l letter) {
	o := &n.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if !n.hasRoom(len(l.payload)) {
		return
	}
	at, ok := o.open[address]
	if !ok || len(o.parcels[at].data)+len(l.payload) > batchSize {
		var buffer []byte
		if last := len(o.spare) - 1; last >= 0 {
			buffer, o.spare = o.spare[last], o.spare[:last]
		}
		at = len(o.parcels)
		o.open[address] = at
		o.parcels = append(o.parcels, parcel{address: address, data: beginBatch(buffer, n.address)})
		o.wake.raise()
	}
	before := len(o.parcels[at].data)
	o.parcels[at].data = appendLetter(o.parcels[at].data, &l)
	o.bytes += len(o.parcels[at].data) - before
}

// tellPeers sends a letter to every other member.
func (n *incarnation) tellPeers(l letter) {
	for _, m := range n.members.view().members {
		if m.Address != n.address {
			n.tell(m.Address, l)
		}
	}
}

func (n *incarnation) postToStore(request *messages.StoreRequest) {
	data, err := proto.Marshal(request)
	if err != nil {
		n.drop(unsendable, "to", clustered.StoreAddress, "error", err)
		return
	}
	o := &n.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	if n.hasRoom(len(data)) {
		o.parcels = append(o.parcels, parcel{address: clustered.StoreAddress, data: data})
		o.bytes += len(data)
		o.wake.raise()
	}
}

// hasRoom needs the outbox's lock.
func (n *incarnation) hasRoom(size int) bool {
	if n.outbox.bytes+size > maxOutbox {
		n.outbox.overflowed = true
		n.drop(outboxFull)
		return false
	}
	return n.life.Err() == nil
}

// flush waits until the bus has all that was sent before.
func (n *incarnation) flush(ctx context.Context) {
	reached := make(chan struct{})
	n.outbox.mu.Lock()
	n.outbox.parcels = append(n.outbox.parcels, parcel{reached: reached})
	n.outbox.mu.Unlock()
	n.outbox.wake.raise()
	select {
	case <-reached:
	case <-ctx.Done():
	case <-n.life.Done():
	}
}

// publish empties the outbox for as long as the node lives.
func (n *incarnation) publish() {
	o := &n.outbox
	var taken []parcel
	for o.wake.await(n.life) {
		o.mu.Lock()
		for _, sent := range taken {
			if sent.address != clustered.StoreAddress && len(o.spare) < spareBatches && cap(sent.data) <= batchSize {
				o.spare = append(o.spare, sent.data[:0])
			}
		}
		clear(taken)
		clear(o.open)
		taken, o.parcels = o.parcels, taken[:0]
		overflowed := o.overflowed
		o.bytes, o.overflowed = 0, false
		o.mu.Unlock()

		for _, p := range taken {
			if !n.gate.stand() {
				return
			}
			n.publishParcel(p)
		}
		if overflowed {
			n.members.noteLoss()
		}
	}
}

func (n *incarnation) publishParcel(p parcel) {
	subjects := n.config.Subjects
	message := bus.Message{Data: p.data}
	switch {
	case p.reached != nil:
		close(p.reached)
		return
	case p.address == clustered.StoreAddress:
		message.Subject, message.Reply = subjects.Store(), subjects.StoreReply(n.address)
	case isAddress(p.address):
		message.Subject = subjects.Node(p.address)
	default:
		n.drop(unsendable, "to", p.address)
		return
	}
	if err := n.config.Bus.Publish(message); err != nil {
		n.drop(busFailed, "error", err)
	}
}
