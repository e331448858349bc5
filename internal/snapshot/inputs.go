package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
)

// repeatTag plus n stands for n more inputs equal to the one before. A lower tag is a length.
const repeatTag = MaxInput

// InputQueue numbers a client's inputs and repeats each until it is confirmed.
//
// Keep one for the whole login, so that the numbers run on. Call Reset at each View message, Push
// once a tick, Encode for every packet, and Acked with the note of each packet that is confirmed.
// The zero value is ready.
type InputQueue struct {
	view    uint8
	newest  uint32 // the number of the last input pushed
	settled uint32 // no input up to this one is sent again
	ring    [MaxRepeatedInputs][]byte
}

// Reset starts a view. It drops the waiting inputs, which were meant for the view before.
func (q *InputQueue) Reset(view uint32) {
	q.view, q.settled = uint8(view), q.newest
}

// Push copies an input, which may be empty, and returns its number. The first is 1. With
// MaxRepeatedInputs waiting, the oldest is dropped.
func (q *InputQueue) Push(data []byte) (number uint32, err error) {
	if len(data) > MaxInput {
		return 0, fmt.Errorf("input of %d bytes is too large: use at most %d, or send a command", len(data), MaxInput)
	}
	if q.newest == math.MaxUint32 {
		return 0, errors.New("input numbers are used up: log in again")
	}
	q.newest++
	slot := &q.ring[q.newest%MaxRepeatedInputs]
	*slot = append((*slot)[:0], data...)
	if q.Len() > MaxRepeatedInputs {
		q.settled++
	}
	return q.newest, nil
}

// Len returns how many inputs wait to be confirmed.
func (q *InputQueue) Len() int { return int(q.newest - q.settled) }

// Encode appends a body of at most room bytes with the waiting inputs, or the newest of them that
// fit. With none, it appends nothing and the note is 0.
func (q *InputQueue) Encode(dst []byte, room int) (out []byte, note uint32) {
	for count := q.Len(); count > 0; count-- {
		if out = q.appendNewest(dst, count); len(out)-len(dst) <= room {
			return out, q.newest
		}
	}
	return dst, 0
}

func (q *InputQueue) appendNewest(dst []byte, count int) []byte {
	first := q.newest - uint32(count) + 1
	dst = appendUvarints(append(dst, q.view), uint64(first))
	repeating := false
	for i := range uint32(count) {
		data := q.ring[(first+i)%MaxRepeatedInputs]
		switch {
		case i == 0 || !bytes.Equal(data, q.ring[(first+i-1)%MaxRepeatedInputs]):
			dst, repeating = append(append(dst, byte(len(data))), data...), false
		case repeating:
			dst[len(dst)-1]++
		default:
			dst, repeating = append(dst, repeatTag+1), true
		}
	}
	return dst
}

// Acked takes the note of a confirmed packet. Notes may come in any order, and 0 does nothing.
func (q *InputQueue) Acked(note uint32) {
	if note > q.settled && note <= q.newest {
		q.settled = note
	}
}

// InputBody is a checked body from a client. It points into the bytes that it was read from.
type InputBody struct {
	// View is the low 8 bits of the view that the inputs were meant for.
	View uint8

	first   uint32
	entries []byte
}

// ReadInputs checks what [InputQueue.Encode] wrote, without allocating. An empty body has no inputs.
// A body repeats inputs, so the caller skips numbers that are not above the last one it took.
func ReadInputs(body []byte) (InputBody, error) {
	if len(body) == 0 {
		return InputBody{}, nil
	}
	r := byteReader{rest: body}
	b := InputBody{View: uint8(r.fixed(1)), first: r.uint32()}
	b.entries = r.rest
	count := uint64(0)
	for len(r.rest) > 0 && count <= MaxRepeatedInputs {
		switch tag := int(r.fixed(1)); {
		case tag <= repeatTag:
			r.take(tag)
			count++
		case count == 0:
			r.fail()
		default:
			count += uint64(tag - repeatTag)
		}
	}
	if r.bad || b.first == 0 || count == 0 || count > MaxRepeatedInputs || uint64(b.first)+count-1 > math.MaxUint32 {
		return InputBody{}, errInputBody
	}
	return b, nil
}

// errInputBody is made once, so that a flood of bad bodies allocates nothing either.
var errInputBody = fmt.Errorf("%w input body: it must hold 1 to %d whole inputs, numbered from 1",
	ErrMalformed, MaxRepeatedInputs)

// All yields each input's number and data, oldest first.
func (b InputBody) All() iter.Seq2[uint32, []byte] {
	return func(yield func(uint32, []byte) bool) {
		var data []byte
		for number, rest := b.first, b.entries; len(rest) > 0; {
			tag := int(rest[0])
			rest = rest[1:]
			if tag <= repeatTag {
				data, rest = rest[:tag:tag], rest[tag:]
			}
			for range max(1, tag-repeatTag) {
				if !yield(number, data) {
					return
				}
				number++
			}
		}
	}
}
