package snapshot

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// widthBits is the size of the field that gives the width of a vector's components.
const widthBits = 5

// bitWriter writes fields, most significant bit first.
type bitWriter struct {
	buf     []byte
	pending uint64
	count   uint // bits in pending: under 32 between calls

	lookType uint32 // of the last look written, which the next one need not repeat
}

func (w *bitWriter) reset() { *w = bitWriter{buf: w.buf[:0]} }

// len is in bits.
func (w *bitWriter) len() int { return 8*len(w.buf) + int(w.count) }

// write writes v, which must fit, in n bits. n is at most 32.
func (w *bitWriter) write(v uint32, n uint) {
	w.pending = w.pending<<n | uint64(v)
	if w.count += n; w.count >= 32 {
		w.count -= 32
		w.buf = binary.BigEndian.AppendUint32(w.buf, uint32(w.pending>>w.count))
	}
}

// flag writes one bit and returns it.
func (w *bitWriter) flag(set bool) bool {
	var bit uint32
	if set {
		bit = 1
	}
	w.write(bit, 1)
	return set
}

// golomb writes the exponential Golomb code: v+1 in binary, after one zero for each digit but the first.
func (w *bitWriter) golomb(v uint32) {
	digits := uint(bits.Len64(uint64(v) + 1))
	if digits <= 16 {
		w.write(v+1, 2*digits-1)
		return
	}
	w.write(0, digits-1)
	w.write(1, 1)
	w.write(uint32(uint64(v)+1-1<<(digits-1)), digits-1)
}

// vector writes three signed numbers at one width. A zero Y, as on flat ground, costs a bit.
func (w *bitWriter) vector(v [3]int32) {
	x, y, z := zigzag(v[0]), zigzag(v[1]), zigzag(v[2])
	width := uint(bits.Len32(x | y | z))
	w.write(uint32(width), widthBits)
	w.write(x, width)
	w.write(z, width)
	if w.flag(y != 0) {
		w.write(y, width)
	}
}

// finish pads with zeros to a whole byte and returns all that was written.
func (w *bitWriter) finish() []byte {
	w.write(0, -w.count%8)
	for w.count > 0 {
		w.count -= 8
		w.buf = append(w.buf, byte(w.pending>>w.count))
	}
	return w.buf
}

// golombBound is the most bits that count codes can take whose values add up to at most sum.
func golombBound(count int, sum uint64) int {
	if count <= 0 {
		return 0
	}
	return count * (2*bits.Len64(sum/uint64(count)+1) + 1)
}

// bitReader reads what bitWriter wrote. Past the end it reads zeros, and failed says so.
type bitReader struct {
	buf []byte
	at  uint // in bits
	bad bool

	lookType uint32
}

func (r *bitReader) failed() bool { return r.bad || r.at > 8*uint(len(r.buf)) }

// peek returns the next 57 bits or more, at the top of a word.
func (r *bitReader) peek() uint64 {
	i := r.at / 8
	if i+8 <= uint(len(r.buf)) {
		return binary.BigEndian.Uint64(r.buf[i:]) << (r.at % 8)
	}
	var word uint64
	for shift := 56; i < uint(len(r.buf)); i, shift = i+1, shift-8 {
		word |= uint64(r.buf[i]) << shift
	}
	return word << (r.at % 8)
}

func (r *bitReader) read(n uint) uint32 {
	v := r.peek() >> (64 - n)
	r.at += n
	return uint32(v)
}

func (r *bitReader) flag() bool { return r.read(1) != 0 }

func (r *bitReader) golomb() uint32 {
	word := r.peek()
	zeros := uint(bits.LeadingZeros64(word))
	if zeros <= 28 {
		r.at += 2*zeros + 1
		return uint32(word>>(63-2*zeros)) - 1
	}
	if zeros <= 32 {
		r.at += zeros + 1
		if v := 1<<zeros + uint64(r.read(zeros)) - 1; v <= math.MaxUint32 {
			return uint32(v)
		}
	}
	r.bad = true
	return 0
}

// upTo reads a Golomb code that must not be above limit.
func (r *bitReader) upTo(limit int) int {
	v := r.golomb()
	if uint64(v) > uint64(limit) {
		r.bad = true
		return 0
	}
	return int(v)
}

func (r *bitReader) vector() (v [3]int32) {
	width := uint(r.read(widthBits))
	v[0] = unzigzag(r.read(width))
	v[2] = unzigzag(r.read(width))
	if r.flag() {
		v[1] = unzigzag(r.read(width))
	}
	return v
}

// sum returns a + b, each component of which must be within ±limit.
func (r *bitReader) sum(a, b [3]int32, limit int64) [3]int32 {
	for axis := range a {
		v := int64(a[axis]) + int64(b[axis])
		r.bad = r.bad || v < -limit || v > limit
		a[axis] = int32(v)
	}
	return a
}
