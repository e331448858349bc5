package snapshot

import "math"

// bill is an upper bound on the size of a partial snapshot, as it is put together.
type bill struct {
	bits      int // all but the skips and the gaps between IDs, which depend on what else is chosen
	records   int
	newcomers int

	rows          int // in the baseline
	lowID, highID uint32
}

func (b bill) bytes() int {
	total := b.bits + golombBound(b.records+1, uint64(b.rows))
	if b.newcomers > 0 {
		total += golombBound(1, uint64(b.highID)) + golombBound(b.newcomers-1, uint64(b.highID-b.lowID))
	}
	return (total + 7) / 8
}

// withBlank adds a newcomer without its state.
func (b bill) withBlank() bill {
	b.bits += 2
	b.newcomers++
	return b
}

// with adds the state of a pick to a bill.
func (d *draft) with(b bill, p *pick) bill {
	e := &d.frame.Entities[p.index]
	d.out.reset()
	d.out.lookType = ^e.LookType
	if p.row != gone {
		delta := d.compare(p)
		d.out.record(&delta, delta.classify())
		b.records++
	} else {
		d.out.full(e)
		if p.fate == omitted {
			b = b.withBlank()
		}
	}
	b.bits += d.out.len()
	return b
}

// choose gives each pick its fate when not all fit. It returns false if room, in bytes, does not
// hold even those who left and the player's own entity.
func (d *draft) choose(v *viewer, room, allowance int) bool {
	b := bill{bits: 1, rows: len(d.stays), lowID: d.picks[0].id, highID: d.picks[len(d.picks)-1].id}
	for _, stay := range d.stays {
		if stay == gone {
			b.bits += opLeaveBits
			b.records++
		}
	}
	var farthest float64
	for i := range d.picks {
		p := &d.picks[i]
		farthest = max(farthest, p.distance)
		if p.fate = held; p.row == gone {
			p.fate = omitted
		}
		if p.id == v.id {
			b, p.fate = d.with(b, p), sent
		}
	}
	if b.bytes() > room {
		return false
	}

	d.ranking = d.ranking[:0]
	for i := range d.picks {
		p := &d.picks[i]
		if p.fate == sent {
			continue
		}
		// One that was sent since the baseline needs a blank row, or it would vanish for a while.
		if p.fate == omitted && p.shown && b.withBlank().bytes() <= room {
			b, p.fate = b.withBlank(), held
		}
		// The weight is bounded and the wait is not, so every entity comes first in the end.
		weight := 1 / (1 + (nearWeight-1)*math.Sqrt(p.distance/(farthest+1)))
		d.ranking.add(weight*float64(uint32(d.frame.Tick)-p.since), i)
	}
	d.ranking.order()
	d.spend(b, v, room, allowance)
	return true
}

// spend sends the most urgent picks that fit. The first may overdraw the allowance, or a large
// entity would wait for ever behind small ones.
func (d *draft) spend(b bill, v *viewer, room, allowance int) {
	limit := allowance
	if v.drySpell++; b.bytes() < allowance || v.drySpell > maxDrySpell {
		limit = room
	}
	for misses := 0; len(d.ranking) > 0 && misses < maxMisses; {
		p := &d.picks[d.ranking.pop()]
		if more := d.with(b, p); more.bytes() <= limit {
			b, p.fate, limit, v.drySpell = more, sent, allowance, 0
		} else {
			misses++
		}
	}
}

// ranking is a heap of indexes, highest score first: a snapshot takes few of many, so a sort would
// be wasted. Add all, order, then pop. Each element has the score's bits above the index.
type ranking []uint64

// add takes a score that is not negative, since those compare as their bits do.
func (r *ranking) add(score float64, index int) {
	*r = append(*r, uint64(math.Float32bits(float32(score)))<<32|uint64(^uint32(index)))
}

func (r ranking) order() {
	for i := len(r)/2 - 1; i >= 0; i-- {
		r.sink(i)
	}
}

func (r *ranking) pop() (index int) {
	heap := *r
	top := heap[0]
	heap[0] = heap[len(heap)-1]
	*r = heap[:len(heap)-1]
	r.sink(0)
	return int(^uint32(top))
}

func (r ranking) sink(i int) {
	for child := 2*i + 1; child < len(r); i, child = child, 2*child+1 {
		if child+1 < len(r) && r[child+1] > r[child] {
			child++
		}
		if r[i] >= r[child] {
			return
		}
		r[i], r[child] = r[child], r[i]
	}
}
