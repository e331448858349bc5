// Package ack owns the rule for telling a peer which of its packets arrived.
//
// The receiver records sequence numbers in a [Window] and puts the window's [Header] in each packet
// that it sends. Consecutive headers overlap, so losing one loses no information. The package has
// no clock and does no I/O.
package ack

import (
	"iter"
	"math/bits"
)

const (
	// depth is how many sequences before the latest a header covers: one for each bit of Bits.
	depth = 32
	// halfRange is the distance at which neither of two sequences is the newer.
	halfRange = 1 << 15
)

// Seq numbers a packet. It wraps from 65535 to 0.
type Seq uint16

// After reports whether s is newer than other, allowing for the wrap. Of two sequences that are
// exactly 32,768 apart, neither is after the other.
func (s Seq) After(other Seq) bool {
	ahead := s - other
	return ahead != 0 && ahead < halfRange
}

// Header confirms Latest, and also Latest-1-i for each bit i that is set in Bits.
//
// No header means "nothing has arrived", not even the zero one, which confirms packet 0. A packet
// format needs a flag of its own for that.
type Header struct {
	Latest Seq
	Bits   uint32
}

// Build returns the header for latest, asking received about each of the 32 sequences before it.
func Build(latest Seq, received func(Seq) bool) Header {
	h := Header{Latest: latest}
	for i := range Seq(depth) {
		if received(latest - 1 - i) {
			h.Bits |= 1 << i
		}
	}
	return h
}

// Contains reports whether h confirms seq.
func (h Header) Contains(seq Seq) bool {
	behind := h.Latest - seq
	return behind == 0 || behind <= depth && h.Bits&(1<<(behind-1)) != 0
}

// All yields the sequences that h confirms, from the newest to the oldest.
func (h Header) All() iter.Seq[Seq] {
	return func(yield func(Seq) bool) {
		if !yield(h.Latest) {
			return
		}
		for rest := h.Bits; rest != 0; rest &= rest - 1 {
			if !yield(h.Latest - 1 - Seq(bits.TrailingZeros32(rest))) {
				return
			}
		}
	}
}
