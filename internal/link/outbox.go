package link

import "encoding/binary"

// outbox is the sending half of the reliable channel: one stream of length-prefixed messages, cut
// into whatever chunks the packets have room for.
type outbox struct {
	stream queue[byte] // every byte from base on
	base   uint64      // the peer has all before this
	next   uint64      // the first byte never sent
	urgent uint64      // the end of the last urgent message

	arrived spans // confirmed, past base
	lost    spans // to be sent again

	tags      queue[tagged]
	confirmed uint64
}

type tagged struct{ end, tag uint64 }

func (o *outbox) end() uint64 { return o.base + uint64(o.stream.len()) }

func (o *outbox) add(message []byte, options SendOptions) error {
	if len(message) > MaxMessage {
		return ErrTooLarge
	}
	var scratch [binary.MaxVarintLen32]byte
	prefix := binary.AppendUvarint(scratch[:0], uint64(len(message)))
	if o.stream.len()+len(prefix)+len(message) > MaxQueued || o.tags.len() >= maxTags {
		return ErrFull
	}
	o.stream.push(prefix...)
	o.stream.push(message...)
	if options.Urgent {
		o.urgent = o.end()
	}
	if options.Tag != 0 {
		o.tags.push(tagged{o.end(), options.Tag})
	}
	return nil
}

// waiting is the first run of bytes that no packet in flight carries.
func (o *outbox) waiting() span {
	limit := min(o.end(), o.base+streamWindow)
	if len(o.lost) == 0 {
		return span{o.next, limit}
	}
	if o.lost[0].end == o.next {
		return span{o.lost[0].start, limit}
	}
	return o.lost[0]
}

// choose picks the chunk for a packet with this much room. Urgent data is repeated only when all
// that is unconfirmed fits, since behind a backlog repeats would keep the rest from being sent.
func (o *outbox) choose(room int) span {
	s := o.waiting()
	if o.urgent > o.base && o.stream.len() <= room {
		if s.len() > 0 {
			return span{o.base, o.end()}
		}
		return span{o.base, o.urgent}
	}
	s.end = min(s.end, s.start+uint64(max(room, 0)))
	return s
}

// take marks the chosen chunk as sent, and returns its bytes.
func (o *outbox) take(s span) []byte {
	if s.len() == 0 {
		return nil
	}
	o.next = max(o.next, s.end)
	o.lost.remove(s)
	return o.stream.items()[s.start-o.base : s.end-o.base]
}

func (o *outbox) confirm(s span) {
	if s.len() == 0 || s.end <= o.base {
		return
	}
	o.lost.remove(s)
	o.arrived.add(s)
	base := o.arrived.advance(o.base)
	o.stream.drop(int(base-o.base), keptBuffer)
	o.base = base
	for o.tags.len() > 0 && o.tags.items()[0].end <= base {
		o.confirmed = o.tags.items()[0].tag
		o.tags.drop(1, keptEntries)
	}
}

func (o *outbox) lose(s span) {
	if s.len() == 0 || s.end <= o.base {
		return
	}
	o.lost.add(span{max(s.start, o.base), s.end})
	for _, arrived := range o.arrived {
		o.lost.remove(arrived)
	}
}
