package snapshot

import (
	"encoding/binary"
	"fmt"
	"math"
)

// The header's second byte holds the distance in its low 6 bits, then these.
const (
	partialFlag  = 1 << 6
	reservedFlag = 1 << 7
)

// header starts a snapshot, after the view. It is all that differs between viewers who share a body.
type header struct {
	tick      uint64
	distance  uint64 // ticks back to the baseline; 0 for none
	lastInput uint32

	// partial says that an entity without a record was held over. Otherwise it is on course.
	partial bool
}

// appendTo writes the last input as its difference from one input a tick since the baseline's.
func (h header) appendTo(dst []byte, view uint8, baseInput uint32) []byte {
	flags := byte(h.distance)
	if h.partial {
		flags |= partialFlag
	}
	dst = append(dst, view, flags)
	if h.distance == 0 {
		return appendUvarints(dst, h.tick, uint64(h.lastInput))
	}
	dst = binary.LittleEndian.AppendUint16(dst, uint16(h.tick))
	return binary.AppendUvarint(dst, uint64(zigzag(int32(h.lastInput-baseInput-uint32(h.distance)))))
}

// readHeader also returns the rows of the baseline that the header names.
func (d *Decoder) readHeader(r *byteReader) (h header, base []State, err error) {
	flags := r.fixed(1)
	h = header{distance: uint64(flags & maxDistance), partial: flags&partialFlag != 0}
	if h.distance == 0 {
		h.tick = r.uint64()
	} else {
		h.tick = uint64(r.fixed(2))
	}
	h.lastInput = r.uint32()
	if r.bad || flags&reservedFlag != 0 {
		return h, nil, fmt.Errorf("%w snapshot: its header is cut short or has unknown flags (%#02x)", ErrMalformed, flags)
	}
	if h.distance == 0 {
		return h, nil, nil
	}
	for i := range d.tables {
		t := &d.tables[i]
		if uint16(t.tick+h.distance) == uint16(h.tick) && t.tick <= math.MaxUint64-h.distance {
			h.tick = t.tick + h.distance
			h.lastInput = t.lastInput + uint32(h.distance) + uint32(unzigzag(h.lastInput))
			return h, t.rows, nil
		}
	}
	return h, nil, fmt.Errorf("snapshot %d ticks after its baseline: %w", h.distance, ErrNoBaseline)
}
