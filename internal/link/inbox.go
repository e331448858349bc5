package link

import "encoding/binary"

// inbox is the receiving half of the reliable channel. Taking a chunk twice changes nothing.
type inbox struct {
	stream   queue[byte] // every byte from start on, with zeros in the gaps
	start    uint64      // of the first message not yet handed over
	complete uint64      // all before this has arrived
	early    spans       // what has arrived past complete
}

// locate turns a chunk's 32-bit offset into the span of it that is still needed.
func (in *inbox) locate(offset uint32, length int) (span, error) {
	start := int64(in.complete) + int64(int32(offset-uint32(in.complete)))
	end := start + int64(length)
	switch {
	case length == 0:
		return span{}, nil
	case start < 0 || end > int64(in.complete)+streamWindow:
		return span{}, ErrMalformed
	case end <= int64(in.complete):
		return span{}, nil
	case start > int64(in.complete) && len(in.early) >= maxGaps:
		return span{}, errScattered
	}
	return span{max(uint64(start), in.complete), uint64(end)}, nil
}

// store keeps the end of chunk, which locate found to be s.
func (in *inbox) store(s span, chunk []byte) {
	if s.len() == 0 {
		return
	}
	in.stream.extend(int(s.end - in.start))
	copy(in.stream.items()[s.start-in.start:], chunk[len(chunk)-s.len():])
	in.early.add(s)
	in.complete = in.early.advance(in.complete)
}

// deliver hands over each message that is whole.
func (in *inbox) deliver(h Handler) error {
	for in.start < in.complete {
		ready := in.stream.items()[:in.complete-in.start]
		length, prefix := binary.Uvarint(ready)
		if prefix < 0 || length > MaxMessage || prefix == 0 && len(ready) >= binary.MaxVarintLen32 {
			return ErrTooLarge
		}
		size := prefix + int(length)
		if prefix == 0 || size > len(ready) {
			break
		}
		h.Message(ready[prefix:size:size])
		in.stream.drop(size, keptBuffer)
		in.start += uint64(size)
	}
	return nil
}
