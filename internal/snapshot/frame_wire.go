package snapshot

import (
	"bytes"
	"fmt"
	"math"
)

// FrameWireName is the name under which frames travel between nodes. A new layout needs a new name.
const FrameWireName = "waystone.frame.1"

// The fewest bytes that each takes on the wire. They bound what a count can make a decoder allocate.
const (
	minEntityBytes   = 18
	minCosmeticBytes = 10
)

// WireName returns [FrameWireName].
func (f *Frame) WireName() string { return FrameWireName }

// AppendWire appends the frame for another node. It is encoded once, however many nodes watch, and
// depends on no other frame.
func (f *Frame) AppendWire(dst []byte) []byte {
	f.wireOnce.Do(func() { f.wire = f.marshal() })
	return append(dst, f.wire...)
}

func (f *Frame) marshal() []byte {
	size := 64 + len(f.Node)
	for i := range f.Entities {
		size += 2*minEntityBytes + len(f.Entities[i].Look)
	}
	b := appendSized(make([]byte, 0, size), []byte(f.Node))
	b = appendUvarints(b, f.Epoch, f.Run, f.Tick, uint64(len(f.Entities)))
	for i := range f.Entities {
		e := &f.Entities[i]
		b = appendUvarints(b, uint64(e.ID), uint64(e.Yaw), uint64(e.Pitch), uint64(e.Teleports),
			uint64(e.Team), e.HiddenFrom, uint64(e.LastInput))
		b = appendVector(appendVector(b, e.Pos), e.Vel)
		b = appendMessage(b, e.LookType, e.Look)
	}
	b = appendUvarints(b, uint64(len(f.Cosmetics)))
	for i := range f.Cosmetics {
		c := &f.Cosmetics[i]
		b = appendUvarints(b, uint64(c.To), uint64(uint32(c.Radius)))
		b = appendMessage(appendVector(b, c.Pos), c.Type, c.Payload)
	}
	return b
}

// DecodeFrame reads what [Frame.AppendWire] wrote, and checks every range. It does not keep data.
func DecodeFrame(data []byte) (*Frame, error) {
	r := byteReader{rest: bytes.Clone(data)}
	f := &Frame{Node: string(r.sized(len(data))), Epoch: r.uint64(), Run: r.uint64(), Tick: r.uint64()}

	f.Entities = make([]Entity, r.upTo(uint64(len(r.rest)/minEntityBytes)))
	for i := range f.Entities {
		e := &f.Entities[i]
		e.ID = r.uint32()
		e.Yaw, e.Pitch = uint16(r.upTo(AngleSteps-1)), uint16(r.upTo(AngleSteps-1))
		e.Teleports, e.Team = uint8(r.upTo(math.MaxUint8)), uint8(r.upTo(MaxTeam))
		e.HiddenFrom, e.LastInput = r.uint64(), r.uint32()
		e.Pos, e.Vel = r.vector(MaxPosition), r.vector(MaxVelocity)
		e.LookType, e.Look = r.fixed(4), r.sized(MaxLook)
		if r.bad || i > 0 && e.ID <= f.Entities[i-1].ID {
			return nil, fmt.Errorf("%w frame: entity %d of %d is cut short, out of range or out of order",
				ErrMalformed, i, len(f.Entities))
		}
	}

	f.Cosmetics = make([]Cosmetic, r.upTo(uint64(len(r.rest)/minCosmeticBytes)))
	for i := range f.Cosmetics {
		c := &f.Cosmetics[i]
		c.To, c.Radius, c.Pos = r.uint32(), int32(r.uint32()), r.vector(MaxPosition)
		c.Type, c.Payload = r.fixed(4), r.sized(MaxCosmetic)
	}
	if r.bad || len(r.rest) > 0 {
		return nil, fmt.Errorf("%w frame: its %d bytes do not match its counts", ErrMalformed, len(data))
	}
	return f, nil
}
