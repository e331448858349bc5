package world

import (
	"math"

	"github.com/waystone-engine/waystone/geom"
)

// history holds what could be hit in each of the last ticks, where clients were told that it was.
type history struct {
	ticks          [][]body // a ring, by tick
	oldest, newest uint64
	filled         bool
	blended        []body
}

// body is an entity with hit shapes, at one tick.
type body struct {
	id        EntityID
	teleports uint8
	pos       geom.Vec3
	shapes    []geom.Shape
}

// begin returns the emptied list for a tick, which the caller fills in the order of ids.
func (h *history) begin(tick uint64) *[]body {
	if !h.filled {
		h.filled, h.oldest = true, tick
	}
	if h.newest = tick; tick-h.oldest >= uint64(len(h.ticks)) {
		h.oldest++
	}
	bodies := &h.ticks[tick%uint64(len(h.ticks))]
	*bodies = (*bodies)[:0]
	return bodies
}

// clamp returns the nearest tick that is held.
func (h *history) clamp(tick float64) float64 {
	if math.IsNaN(tick) {
		return float64(h.newest)
	}
	return min(max(tick, float64(h.oldest)), float64(h.newest))
}

// at returns the bodies as a client draws them at a clamped, fractional tick. They are valid
// until the next call.
func (h *history) at(tick float64) []body {
	whole, fraction := math.Modf(tick)
	before := h.ticks[uint64(whole)%uint64(len(h.ticks))]
	if fraction == 0 {
		return before
	}
	after := h.ticks[(uint64(whole)+1)%uint64(len(h.ticks))]
	h.blended = append(h.blended[:0], before...)
	for i := range h.blended {
		b := &h.blended[i]
		for len(after) > 0 && after[0].id < b.id {
			after = after[1:]
		}
		if len(after) > 0 && after[0].id == b.id && after[0].teleports == b.teleports {
			b.pos = b.pos.Lerp(after[0].pos, fraction)
		}
	}
	return h.blended
}
