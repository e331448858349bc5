package snapshot

import (
	"math"
	"math/bits"
	"slices"
)

// viewer is what an Encoder knows of its player, and of what that player has been sent.
type viewer struct {
	id     uint32
	index  int     // of the player's entity in the last frame
	radius float64 // quanta; 0 if all see all

	// What was in view in the last snapshot: either watched, sorted by ID, or all of a frame.
	watched []watched
	all     *Frame

	begun    bool
	tick     uint64 // of the last snapshot
	drySpell int    // snapshots in a row that had room for nobody else
}

// watched is an entity in view.
type watched struct {
	id    uint32
	since uint32 // the low bits of the tick since which it has waited to be sent
	shown bool   // it may be on the client's screen
}

// locate finds the player's entity in a frame that is newer than the last.
func (v *viewer) locate(f *Frame) bool {
	if v.begun && f.Tick <= v.tick {
		return false
	}
	if v.index < 0 || v.index >= len(f.Entities) || f.Entities[v.index].ID != v.id {
		v.index = f.search(v.id)
	}
	return v.index >= 0
}

func (v *viewer) sentAll(f *Frame) {
	v.all, v.watched = f, reuse(v.watched, len(f.Entities))
	v.begun, v.tick, v.drySpell = true, f.Tick, 0
}

// remember notes what a finished draft had in view, and what it sent.
func (v *viewer) remember(d *draft) {
	v.all, v.watched = nil, reuse(v.watched, len(d.picks))
	v.begun, v.tick = true, d.frame.Tick
	for i := range d.picks {
		p := &d.picks[i]
		w := watched{p.id, p.since, p.shown && p.fate != omitted}
		if p.fate == sent {
			w.since, w.shown = uint32(v.tick), true
		}
		v.watched = append(v.watched, w)
	}
}

// inView returns what was in view in the last snapshot.
func (v *viewer) inView() []watched {
	if v.all != nil {
		for i := range v.all.Entities {
			v.watched = append(v.watched, watched{v.all.Entities[i].ID, uint32(v.tick), true})
		}
		v.all = nil
	}
	return v.watched
}

// seeAll picks every entity of the frame.
func (d *draft) seeAll() {
	for i := range d.frame.Entities {
		d.picks = append(d.picks, pick{watched: watched{id: d.frame.Entities[i].ID}, index: int32(i)})
	}
}

// see picks the entities that the viewer may see, in order of ID.
func (d *draft) see(v *viewer) {
	entities := d.frame.Entities
	own := &entities[v.index]
	team := uint64(1) << (own.Team & MaxTeam)
	enter := v.radius * v.radius
	if v.radius == 0 {
		enter = math.Inf(1)
	}
	before := v.inView()
	for _, index := range d.candidates(own, v.radius) {
		e := &entities[index]
		if e.HiddenFrom&team != 0 && e != own {
			continue
		}
		for len(before) > 0 && before[0].id < e.ID {
			before = before[1:]
		}
		p := pick{index: index, distance: float32(distanceSquared(e.Pos, own.Pos))}
		switch {
		case len(before) > 0 && before[0].id == e.ID:
			p.watched = before[0]
		case distanceSquared(e.Pos, own.Pos) <= enter:
			p.watched = watched{id: e.ID, since: uint32(d.frame.Tick) - newcomerWait}
		default:
			continue
		}
		d.picks = append(d.picks, p)
	}
	if len(d.picks) > MaxVisible {
		d.keepNearest(v.id)
	}
}

// candidates returns, in order, the indexes of the entities that are not too far to stay in view.
func (d *draft) candidates(own *Entity, radius float64) []int32 {
	d.near = d.near[:0]
	if radius == 0 {
		for i := range d.frame.Entities {
			d.near = append(d.near, int32(i))
		}
		return d.near
	}
	// Passing through a bitmap is several times faster than sorting.
	words := len(d.frame.Entities)/64 + 1
	d.marks = slices.Grow(d.marks[:0], words)[:words]
	clear(d.marks)
	d.near = d.frame.near(d.near, own.Pos, radius*leaveFactor)
	for _, index := range d.near {
		d.marks[index/64] |= 1 << (index % 64)
	}
	d.near = d.near[:0]
	for i, word := range d.marks {
		for ; word != 0; word &= word - 1 {
			d.near = append(d.near, int32(64*i+bits.TrailingZeros64(word)))
		}
	}
	return d.near
}

// keepNearest cuts the picks down to MaxVisible. One that is shown counts as a little nearer, so
// that this edge has hysteresis too.
func (d *draft) keepNearest(own uint32) {
	d.ranking = d.ranking[:0]
	for i := range d.picks {
		p := &d.picks[i]
		if p.id == own {
			continue
		}
		distance := p.distance + 1
		if p.shown {
			distance /= leaveFactor * leaveFactor
		}
		p.fate = omitted
		d.ranking.add(1/distance, i)
	}
	d.ranking.order()
	for range MaxVisible - 1 {
		d.picks[d.ranking.pop()].fate = sent
	}
	d.picks = slices.DeleteFunc(d.picks, func(p pick) bool { return p.fate == omitted })
}
