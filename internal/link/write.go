package link

import (
	"time"

	"github.com/waystone-engine/waystone/ack"
)

// Room is how many bytes the next packet has for an unreliable body. Waiting reliable data gets up
// to half of the packet. It is 0 while the window is full.
func (e *Endpoint) Room(now time.Time) int {
	if e.flight.count() >= maxInFlight {
		return 0
	}
	e.expire(now)
	if wanted := e.outbox.choose(MaxUnreliable/2 - chunkHeader).len(); wanted > 0 {
		return MaxUnreliable - chunkHeader - wanted
	}
	return MaxUnreliable
}

// Due says whether a packet should go now even with no unreliable body. If so, Write returns one,
// and a few of them make Due false.
func (e *Endpoint) Due(now time.Time) bool {
	if !now.Before(e.keepAliveAt) || e.owesAck(now) {
		return true
	}
	e.expire(now)
	return e.flight.count() < maxBulkInFlight && e.outbox.waiting().len() > 0
}

func (e *Endpoint) owesAck(now time.Time) bool {
	return e.unanswered >= ackAfterPackets || !e.answerBy.IsZero() && !now.Before(e.answerBy)
}

// Write appends the next packet to dst. Handler.Acked gets note if the peer confirms it.
//
// It returns nil if unreliable is longer than MaxUnreliable, or if the window is full and nothing is
// due. A full window lets two things through, so that it cannot deadlock: one packet each KeepAlive,
// which gives up on the oldest, and a bare ack, which takes no place in the window and has no body.
func (e *Endpoint) Write(now time.Time, dst, unreliable []byte, note uint32) []byte {
	if len(unreliable) > MaxUnreliable {
		return nil
	}
	var p packet
	switch {
	case e.flight.count() < maxInFlight || !now.Before(e.keepAliveAt):
		e.fill(now, &p, unreliable, note)
	case e.owesAck(now):
		p.bare = true
	default:
		return nil
	}
	if p.ack, p.hasAck = e.received.Header(); p.hasAck {
		p.delay = uint8(min(max(now.Sub(e.latestAt), 0)/time.Millisecond, unknownDelay))
	}
	e.unanswered, e.answerBy = 0, time.Time{}
	return p.append(dst)
}

// fill gives p the next sequence and its contents, and remembers it.
func (e *Endpoint) fill(now time.Time, p *packet, unreliable []byte, note uint32) {
	f := &e.flight
	if f.next >= remembered {
		e.judge(f.oldest() + 1)
	}
	e.expire(now)
	chunk := e.outbox.choose(MaxUnreliable - chunkHeader - len(unreliable))
	p.seq, p.unreliable = ack.Seq(f.next), unreliable
	p.offset, p.chunk = uint32(chunk.start), e.outbox.take(chunk)
	*f.at(f.next) = sent{note: note, at: e.stamp(now), offset: p.offset, length: uint16(chunk.len())}
	f.confirmed &^= f.bit(f.next)
	f.next++
	e.keepAliveAt = now.Add(KeepAlive)
}
