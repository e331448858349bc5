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
	// This pass only fetches. With nothing to wait for between entities, its cache misses overlap.
	candidates := d.candidates(own, v.radius)
	d.picks = slices.Grow(d.picks, len(candidates))[:len(candidates)]
	for i, index := range candidates {
		e, p := &entities[index], &d.picks[i]
		p.id, p.index, p.distance, p.fate = e.ID, index, distanceSquared(e.Pos, own.Pos), sent
		if e.HiddenFrom&team != 0 && e != own {
			p.fate = omitted
		}
	}

	before, kept := v.inView(), 0
	for i := range d.picks {
		p := &d.picks[i]
		for len(before) > 0 && before[0].id < p.id {
			before = before[1:]
		}
		switch {
		case p.fate == omitted:
			continue
		case len(before) > 0 && before[0].id == p.id:
			p.watched = before[0]
		case p.distance <= enter:
			p.since, p.shown = uint32(d.frame.Tick)-newcomerWait, false
		default:
			continue
		}
		if kept != i {
			d.picks[kept] = *p
		}
		kept++
	}
	d.picks = d.picks[:kept]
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
	d.near = d.frame.near(d.near, own.Pos, radius*leaveFactor)
	return d.sorter.sort(d.near, len(d.frame.Entities))
}

// indexSorter sorts distinct small numbers by marking them in a bitmap and counting the marks below
// each. It has no branch that depends on them, which makes it several times faster than comparing.
type indexSorter struct {
	marks  []uint64
	below  []int32 // the marks in earlier words
	sorted []int32
}

// sort takes indexes from 0 to n-1. Its result lasts until the next call.
func (s *indexSorter) sort(indexes []int32, n int) []int32 {
	words := n/64 + 1
	s.marks, s.below = slices.Grow(s.marks[:0], words), slices.Grow(s.below[:0], words)
	s.sorted = slices.Grow(s.sorted[:0], len(indexes))
	marks, below, sorted := s.marks[:words], s.below[:words], s.sorted[:len(indexes)]
	clear(marks)
	for _, index := range indexes {
		marks[index>>6] |= 1 << (index & 63)
	}
	count := 0
	for i, word := range marks {
		below[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	for _, index := range indexes {
		sorted[int(below[index>>6])+bits.OnesCount64(marks[index>>6]&(1<<(index&63)-1))] = index
	}
	return sorted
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
