package snapshot

import (
	"math/bits"

	"github.com/waystone-engine/waystone/messages"
)

// Encoder writes one client's snapshots. It is for one goroutine at a time.
//
// Call Reset with each View message. For each frame call Encode, send the body in one packet, and
// when that packet is confirmed give its note to Acked. A client confirms the packets of a view
// that it has not heard of, but ignores their snapshots: so until the View message itself is
// confirmed, send packets with a note of 0 instead. The zero value encodes nothing until Reset.
type Encoder struct {
	view    uint8
	started bool
	viewer  viewer
	history history
}

// Reset starts a view, in which the player is the entity own. It lets go of all frames, and notes
// from before it are ignored.
func (e *Encoder) Reset(view, own uint32, scene *messages.Scene) {
	*e = Encoder{view: uint8(view), started: true, viewer: viewer{id: own}, history: history{notes: e.history.notes}}
	if radius := scene.GetViewRadius() / scene.GetQuantum(); radius > 0 {
		e.viewer.radius = radius
	}
}

// Acked takes the note of a confirmed packet. Notes may come in any order, and 0 does nothing.
func (e *Encoder) Acked(note uint32) { e.history.confirm(note) }

// Encode appends the snapshot of a frame to dst. It may keep the frame for up to 63 ticks.
//
// The body is never longer than room, which is what the packet can hold. It stays within allowance,
// which is what the [Budget] has, but for what must not wait: the player's own entity, who is in
// view, and now and then one entity that is larger than the allowance.
//
// It appends nothing, and the note is 0, if the frame is not newer than the last one encoded, if
// the player's entity is not in it, or if there is no room even for that.
func (e *Encoder) Encode(dst []byte, f *Frame, room, allowance int) (out []byte, note uint32) {
	v := &e.viewer
	if !e.started || !v.locate(f) {
		return dst, 0
	}
	room = min(room, MaxBody)
	allowance = min(allowance, room)
	own := &f.Entities[v.index]
	base := e.history.baseline(f.Tick)

	out, shared := dst, false
	if v.radius == 0 && len(f.Entities) <= MaxVisible && !f.hidesFrom(own.Team) {
		out, shared = e.encodeShared(dst, f, base, allowance)
	}
	if !shared {
		if out = e.encodeAlone(dst, f, base, room, allowance); len(out) == len(dst) {
			return dst, 0
		}
	}
	for i := range f.Cosmetics {
		c := &f.Cosmetics[i]
		size := 4 + (bits.Len(uint(len(c.Payload))|1)+6)/7 + len(c.Payload)
		if c.reaches(own) && len(out)-len(dst)+size <= allowance && len(c.Payload) <= MaxCosmetic {
			out = appendMessage(out, c.Type, c.Payload)
		}
	}
	return out, e.history.notes
}

// encodeShared serves a viewer who sees the whole frame from the body that all such viewers share.
func (e *Encoder) encodeShared(dst []byte, f *Frame, base *table, allowance int) (out []byte, ok bool) {
	if base != noBaseline && !base.whole {
		return dst, false
	}
	body := f.wholeBody(base)
	out = e.appendHeader(dst, f, base, false)
	if body == nil || len(out)-len(dst)+len(body) > allowance {
		return dst, false
	}
	e.history.add(f, f.Entities[e.viewer.index].LastInput, 0).whole = true
	e.viewer.sentAll(f)
	return append(out, body...), true
}

// encodeAlone writes all that the viewer sees if that fits, or else what is most urgent.
func (e *Encoder) encodeAlone(dst []byte, f *Frame, base *table, room, allowance int) []byte {
	d := newDraft(f)
	defer d.release()
	d.see(&e.viewer)
	d.pair(base)

	out := e.appendHeader(dst, f, base, false)
	size := len(out) - len(dst)
	if !d.writeComplete(allowance - size) {
		if !d.choose(&e.viewer, room-size, allowance-size) {
			// There is no room to list those who left. Without a baseline they leave unlisted.
			base = noBaseline
			d.pair(base)
			size = len(e.appendHeader(dst, f, base, true)) - len(dst)
			if !d.choose(&e.viewer, room-size, allowance-size) {
				return dst
			}
		}
		out = e.appendHeader(dst, f, base, true)
		d.writePartial()
	}
	added := e.history.add(f, f.Entities[e.viewer.index].LastInput, len(d.picks))
	if base != noBaseline {
		d.base = e.history.baseline(f.Tick)
	}
	d.fill(added)
	e.viewer.remember(d)
	return append(out, d.out.finish()...)
}

func (e *Encoder) appendHeader(dst []byte, f *Frame, base *table, partial bool) []byte {
	h := header{tick: f.Tick, lastInput: f.Entities[e.viewer.index].LastInput, partial: partial}
	if base != noBaseline {
		h.distance = f.Tick - base.frame.Tick
	}
	return h.appendTo(dst, e.view, base.lastInput)
}
