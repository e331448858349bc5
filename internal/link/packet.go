package link

import (
	"encoding/binary"
	"math"

	"github.com/waystone-engine/waystone/ack"
)

// The first byte of a packet. Its low two bits give the form of the ack header.
const (
	ackNone  = 0 // nothing has arrived yet
	ackAll   = 1 // all 32 bits are set, and left out
	ackShort = 2 // the low 8 bits follow; the rest are set
	ackLong  = 3 // all 32 bits follow
	ackForm  = 3

	flagChunk = 1 << 2
	flagBare  = 1 << 3 // only an ack header, with no sequence
	flagsUsed = ackForm | flagChunk | flagBare
)

const (
	maxHeader   = 1 + 2 + 2 + 1 + 4 // flags, sequence, latest, delay, bits
	chunkHeader = 4 + 2             // offset, length
	// unknownDelay stands for an ack delay too long for its byte.
	unknownDelay = math.MaxUint8
	shortAckRest = math.MaxUint32 &^ math.MaxUint8
)

// packet is the plaintext of one datagram or WebSocket message.
type packet struct {
	bare bool
	seq  ack.Seq

	hasAck bool
	ack    ack.Header
	delay  uint8 // milliseconds from the arrival of ack.Latest to this packet

	offset uint32 // of chunk in the reliable stream, modulo 2^32
	chunk  []byte

	unreliable []byte
}

func (p *packet) flags() byte {
	var flags byte
	switch {
	case !p.hasAck:
		flags = ackNone
	case p.ack.Bits == math.MaxUint32:
		flags = ackAll
	case p.ack.Bits&shortAckRest == shortAckRest:
		flags = ackShort
	default:
		flags = ackLong
	}
	if len(p.chunk) > 0 {
		flags |= flagChunk
	}
	if p.bare {
		flags |= flagBare
	}
	return flags
}

func (p *packet) append(dst []byte) []byte {
	flags := p.flags()
	dst = append(dst, flags)
	if !p.bare {
		dst = binary.BigEndian.AppendUint16(dst, uint16(p.seq))
	}
	if p.hasAck {
		dst = binary.BigEndian.AppendUint16(dst, uint16(p.ack.Latest))
		dst = append(dst, p.delay)
	}
	switch flags & ackForm {
	case ackShort:
		dst = append(dst, byte(p.ack.Bits))
	case ackLong:
		dst = binary.BigEndian.AppendUint32(dst, p.ack.Bits)
	}
	if len(p.chunk) > 0 {
		dst = binary.BigEndian.AppendUint32(dst, p.offset)
		dst = binary.BigEndian.AppendUint16(dst, uint16(len(p.chunk)))
		dst = append(dst, p.chunk...)
	}
	return append(dst, p.unreliable...)
}

// parsePacket returns a packet whose slices point into data.
func parsePacket(data []byte) (p packet, ok bool) {
	if len(data) == 0 || len(data) > MaxPacket || data[0]&^flagsUsed != 0 {
		return p, false
	}
	flags, r := data[0], reader{rest: data[1:]}
	p.bare, p.hasAck = flags&flagBare != 0, flags&ackForm != ackNone
	if !p.bare {
		p.seq = ack.Seq(r.number(2))
	}
	if p.hasAck {
		p.ack.Latest, p.delay = ack.Seq(r.number(2)), uint8(r.number(1))
	}
	switch flags & ackForm {
	case ackAll:
		p.ack.Bits = math.MaxUint32
	case ackShort:
		p.ack.Bits = shortAckRest | r.number(1)
	case ackLong:
		p.ack.Bits = r.number(4)
	}
	if flags&flagChunk != 0 {
		p.offset = r.number(4)
		if p.chunk = r.bytes(int(r.number(2))); len(p.chunk) == 0 {
			return p, false
		}
	}
	p.unreliable = r.rest
	if p.bare && (!p.hasAck || len(p.chunk)+len(p.unreliable) > 0) {
		return p, false
	}
	return p, !r.short
}

// reader yields zeros past the end of its input, and notes that it did.
type reader struct {
	rest  []byte
	short bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.rest) {
		r.short = true
		return nil
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) number(size int) (n uint32) {
	for _, b := range r.bytes(size) {
		n = n<<8 | uint32(b)
	}
	return n
}
