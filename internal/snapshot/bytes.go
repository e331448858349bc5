package snapshot

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed is wrapped by the error of every decoder that was given bytes outside its format.
var ErrMalformed = errors.New("malformed")

// byteReader reads whole bytes. A read past the end or out of range sets bad and returns zero, so
// that a caller checks once.
type byteReader struct {
	rest []byte
	bad  bool
}

func (r *byteReader) fail() {
	r.rest, r.bad = nil, true
}

func (r *byteReader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail()
	}
	if n == 0 || r.bad {
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

// fixed reads an n-byte little-endian number.
func (r *byteReader) fixed(n int) (v uint32) {
	for i, b := range r.take(n) {
		v |= uint32(b) << (8 * i)
	}
	return v
}

func (r *byteReader) upTo(limit uint64) uint64 {
	v, n := binary.Uvarint(r.rest)
	if n <= 0 || v > limit {
		r.fail()
		return 0
	}
	r.rest = r.rest[n:]
	return v
}

func (r *byteReader) uint64() uint64 { return r.upTo(math.MaxUint64) }
func (r *byteReader) uint32() uint32 { return uint32(r.upTo(math.MaxUint32)) }

// vector reads three signed numbers, each within ±limit.
func (r *byteReader) vector(limit uint64) (v [3]int32) {
	for axis := range v {
		v[axis] = unzigzag(uint32(r.upTo(2 * limit)))
	}
	return v
}

// sized reads a length and that many bytes.
func (r *byteReader) sized(limit int) []byte {
	return r.take(int(r.upTo(uint64(limit))))
}

func appendUvarints(dst []byte, values ...uint64) []byte {
	for _, v := range values {
		dst = binary.AppendUvarint(dst, v)
	}
	return dst
}

func appendVector(dst []byte, v [3]int32) []byte {
	return appendUvarints(dst, uint64(zigzag(v[0])), uint64(zigzag(v[1])), uint64(zigzag(v[2])))
}

func appendSized(dst, b []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

// appendMessage appends a message of the game: its type, its length and its bytes.
func appendMessage(dst []byte, messageType uint32, payload []byte) []byte {
	return appendSized(binary.LittleEndian.AppendUint32(dst, messageType), payload)
}

// zigzag maps 0, -1, 1, -2… to 0, 1, 2, 3….
func zigzag(v int32) uint32   { return uint32(v<<1 ^ v>>31) }
func unzigzag(v uint32) int32 { return int32(v>>1) ^ -int32(v&1) }
