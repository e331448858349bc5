package client

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/snapshot"
)

// timeline is the interpolation buffer of one view: its recent snapshots, and the clock that moves
// through them. It makes pictures only once it has a snapshot.
type timeline struct {
	id         uint64 // counts the login's views, whose numbers start again with each link
	view       View
	quantum    float64
	delay      time.Duration
	firstInput uint32 // earlier inputs were for another view

	clock clock
	stops []stop // oldest first; past the length are those whose memory waits for reuse
}

// stop is a copy of one snapshot.
type stop struct {
	tick      uint64
	lastInput uint32
	states    []snapshot.State
}

func (s *stop) find(id uint32) *snapshot.State {
	i, found := slices.BinarySearchFunc(s.states, id, func(s snapshot.State, id uint32) int { return cmp.Compare(s.ID, id) })
	if !found {
		return nil
	}
	return &s.states[i]
}

// add takes the newest snapshot, and keeps at most limit of them.
func (t *timeline) add(now time.Time, s *snapshot.Snapshot, limit int) {
	t.clock.observe(now, s.Tick)
	for len(t.stops) >= limit || len(t.stops) > 1 && float64(t.stops[1].tick) <= t.clock.drawing {
		oldest, last := t.stops[0], len(t.stops)-1
		copy(t.stops, t.stops[1:])
		t.stops[last], t.stops = oldest, t.stops[:last]
	}
	t.stops = slices.Grow(t.stops, 1)[:len(t.stops)+1]
	next := t.newest()
	*next = stop{tick: s.Tick, lastInput: s.LastInput, states: append(next.states[:0], s.Entities...)}
}

func (t *timeline) newest() *stop { return &t.stops[len(t.stops)-1] }

func (t *timeline) self() Entity {
	if state := t.newest().find(t.view.Entity); state != nil {
		return t.entity(state)
	}
	return Entity{}
}

// latest is the newest snapshot as it came.
func (t *timeline) latest() *Picture {
	newest := t.newest()
	p := t.blank(newest, float64(newest.tick))
	for i := range newest.states {
		p.Entities[i] = t.entity(&newest.states[i])
	}
	return p
}

// picture is the moment that the clock shows. Who is in it, and how they look, changes at a snapshot.
func (t *timeline) picture(now time.Time) *Picture {
	tick, stops := max(t.clock.at(now), float64(t.stops[0].tick)), t.stops
	for len(stops) > 1 && float64(stops[1].tick) <= tick {
		stops = stops[1:]
	}
	p := t.blank(&stops[0], tick)
	p.delay = t.delay
	for i := range stops[0].states {
		p.Entities[i] = t.between(&stops[0].states[i], stops, tick)
	}
	return p
}

func (t *timeline) blank(s *stop, tick float64) *Picture {
	return &Picture{View: t.view, Tick: tick, LastInput: s.lastInput, Entities: make([]Entity, len(s.states)), timeline: t.id}
}

// between places an entity at a tick, given its state in the first of the stops. It goes by the
// states' own ticks, because a crowded snapshot carries an older state for some entities.
func (t *timeline) between(from *snapshot.State, stops []stop, tick float64) Entity {
	for i := 1; i < len(stops); i++ {
		switch to := stops[i].find(from.ID); {
		case to == nil || to.Teleports != from.Teleports:
			return t.coasting(from, float64(stops[0].tick))
		case float64(to.Tick) > tick:
			return t.blend(from, to, (tick-float64(from.Tick))/float64(to.Tick-from.Tick))
		default:
			from = to
		}
	}
	return t.coasting(from, tick)
}

func (t *timeline) blend(from, to *snapshot.State, fraction float64) Entity {
	e, next := t.entity(from), t.entity(to)
	e.Pos, e.Vel = e.Pos.Lerp(next.Pos, fraction), e.Vel.Lerp(next.Vel, fraction)
	e.Yaw, e.Pitch = turn(e.Yaw, next.Yaw, fraction), turn(e.Pitch, next.Pitch, fraction)
	return e
}

// coasting carries an old state a little way towards a tick, and then holds it.
func (t *timeline) coasting(from *snapshot.State, tick float64) Entity {
	e := t.entity(from)
	seconds := (tick - float64(from.Tick)) / float64(t.view.TickRate)
	e.Pos = e.Pos.Add(e.Vel.Scale(max(0, min(seconds, maxCoast.Seconds()))))
	return e
}

func (t *timeline) entity(s *snapshot.State) Entity {
	pos := func(axis int) float64 { return snapshot.Dequantise(s.Pos[axis], t.quantum) }
	vel := func(axis int) float64 { return snapshot.DequantiseVelocity(s.Vel[axis], t.quantum) }
	return Entity{
		ID:  s.ID,
		Pos: geom.Vec3{X: pos(0), Y: pos(1), Z: pos(2)},
		Vel: geom.Vec3{X: vel(0), Y: vel(1), Z: vel(2)}.Scale(float64(t.view.TickRate)),
		Yaw: snapshot.DequantiseAngle(s.Yaw), Pitch: snapshot.DequantiseAngle(s.Pitch),

		teleports: s.Teleports, lookType: s.LookType, look: s.Look,
	}
}

// turn goes a fraction of the short way from one angle to another.
func turn(from, to, fraction float64) float64 {
	return math.Remainder(from+math.Remainder(to-from, 2*math.Pi)*fraction, 2*math.Pi)
}
