package link

import (
	"time"

	"github.com/waystone-engine/waystone/ack"
)

// Read takes one packet from the peer. ErrMalformed and ErrRepeat mean that it changed nothing.
//
// If h refuses the unreliable body, Read returns that error and the packet stays unconfirmed. Its
// acks and reliable data still count, since they may be what makes later bodies acceptable.
func (e *Endpoint) Read(now time.Time, data []byte, h Handler) error {
	p, ok := parsePacket(data)
	if !ok {
		return ErrMalformed
	}
	if !p.bare && !e.received.IsNew(p.seq) {
		return ErrRepeat
	}
	needed, err := e.inbox.locate(p.offset, len(p.chunk))
	if err != nil {
		return err
	}
	if p.hasAck {
		latest, ok := e.flight.latest(p.ack)
		if !ok {
			return errNeverSent
		}
		e.takeAcks(now, latest, &p, h)
	}
	e.lastHeard = now
	if p.bare {
		return nil
	}

	var refusal error
	if len(p.unreliable) > 0 {
		refusal = h.Unreliable(p.unreliable)
	}
	e.inbox.store(needed, p.chunk)
	if err := e.inbox.deliver(h); err != nil {
		return err
	}
	if refusal == nil {
		e.accept(now, p.seq, len(p.chunk) > 0)
	}
	return refusal
}

func (e *Endpoint) accept(now time.Time, seq ack.Seq, reliable bool) {
	e.received.Receive(seq)
	if header, _ := e.received.Header(); header.Latest == seq {
		e.latestAt = now
	}
	e.unanswered++
	if reliable && e.answerBy.IsZero() {
		e.answerBy = now.Add(AckDelay)
	}
}

func (e *Endpoint) takeAcks(now time.Time, latest uint64, p *packet, h Handler) {
	f := &e.flight
	if latest >= f.reached && latest >= f.oldest() && p.delay != unknownDelay {
		held := time.Duration(p.delay) * time.Millisecond
		e.estimate.addRoundTrip(e.stamp(now).since(f.at(latest).at) - held)
	}
	f.reached = max(f.reached, latest+1)

	arrived := uint64(p.ack.Bits)<<1 | 1 // bit i stands for packet latest - i
	for number := latest - min(latest, maxInFlight); number <= latest; number++ {
		if f.isConfirmed(number) || number < f.oldest() || arrived>>(latest-number)&1 == 0 {
			continue
		}
		s := f.at(number)
		f.confirmed |= f.bit(number)
		e.outbox.confirm(s.chunk(e.outbox.base))
		h.Acked(s.note)
	}
	e.judge(f.reached - min(f.reached, overtakenBy))
}

// judge counts every packet before the given one as arrived or lost.
func (e *Endpoint) judge(before uint64) {
	f := &e.flight
	for ; f.judged < before; f.judged++ {
		e.estimate.addOutcome(f.isConfirmed(f.judged))
	}
	for f.expired < before {
		e.expireOne()
	}
}

// expire queues again the chunks of packets that should have been confirmed by now.
func (e *Endpoint) expire(now time.Time) {
	if e.outbox.next == e.outbox.base {
		return
	}
	f, at, patience := &e.flight, e.stamp(now), e.estimate.resendAfter()
	for f.expired < f.next && at.since(f.at(f.expired).at) >= patience {
		e.expireOne()
	}
}

func (e *Endpoint) expireOne() {
	if f := &e.flight; !f.isConfirmed(f.expired) {
		e.outbox.lose(f.at(f.expired).chunk(e.outbox.base))
	}
	e.flight.expired++
}
