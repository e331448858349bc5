package link

import (
	"time"

	"github.com/waystone-engine/waystone/ack"
)

// flight remembers the last packets sent. Packets are numbered from 0 without wrapping; a sequence
// is the low 16 bits of that number.
type flight struct {
	next    uint64 // the number of the next packet
	reached uint64 // one past the newest packet that the peer has confirmed
	judged  uint64 // packets before this are counted in the loss estimate
	expired uint64 // packets before this are confirmed, or their chunks are queued again
	// confirmed has a bit for each place in the ring, so that an ack touches only what it newly confirms.
	confirmed uint64
	ring      [remembered]sent
}

// sent is kept to 16 bytes, because the ring is most of an idle endpoint.
type sent struct {
	note   uint32
	at     stamp
	offset uint32
	length uint16
}

// stamp is microseconds, modulo 2^32. Differences hold for half an hour, longer than a link stays
// open in silence.
type stamp uint32

func (s stamp) since(earlier stamp) time.Duration {
	return time.Duration(int32(s-earlier)) * time.Microsecond
}

func (f *flight) at(number uint64) *sent { return &f.ring[number%remembered] }

func (f *flight) bit(number uint64) uint64 { return 1 << (number % remembered) }

func (f *flight) isConfirmed(number uint64) bool { return f.confirmed&f.bit(number) != 0 }

func (f *flight) count() int { return int(f.next - f.reached) }

// oldest is the first packet that the ring still holds.
func (f *flight) oldest() uint64 { return f.next - min(f.next, remembered) }

// latest finds the packet that header.Latest names. It fails if the header confirms any packet that
// was never sent.
func (f *flight) latest(header ack.Header) (number uint64, ok bool) {
	newest := ack.Seq(f.next - 1)
	back := uint64(newest - header.Latest)
	if back >= f.next || back >= 1<<15 {
		return 0, false
	}
	number = f.next - 1 - back
	return number, header.Bits>>number == 0
}

// chunk is the part of the stream that s carried. base is any position near it.
func (s *sent) chunk(base uint64) span {
	start := base + uint64(int64(int32(s.offset-uint32(base))))
	return span{start, start + uint64(s.length)}
}
