package snapshot

import "sync"

// draft is the working space for one snapshot. Drafts are pooled, so that a connection pays no
// memory for one.
//
// The steps are see, pair, then either writeComplete or choose and writePartial, then fill.
type draft struct {
	frame *Frame
	base  *table

	picks []pick  // the entities in view, in order of ID
	stays []int32 // for each row of the baseline, its pick; or gone
	out   bitWriter

	near    []int32
	sorter  indexSorter
	ranking ranking
	scratch Entity
}

// gone stands for a missing counterpart, among the picks or in the baseline.
const gone = -1

// pick is an entity in view.
type pick struct {
	watched
	index    int32   // in the frame
	row      int32   // in the baseline; or gone
	distance float64 // squared
	fate     fate
}

// fate is what a snapshot does with an entity in view.
type fate uint8

const (
	sent    fate = iota // the client gets its state for this tick
	held                // it keeps its row of the baseline, or gets a blank one
	omitted             // it has no row
)

var drafts = sync.Pool{New: func() any { return new(draft) }}

func newDraft(f *Frame) *draft {
	d, _ := drafts.Get().(*draft)
	d.frame, d.picks = f, d.picks[:0]
	return d
}

func (d *draft) release() {
	d.frame, d.base = nil, nil
	drafts.Put(d)
}

// pair matches the picks with the rows of a baseline.
func (d *draft) pair(base *table) {
	d.base, d.stays = base, d.stays[:0]
	for i := range d.picks {
		d.picks[i].row = gone
	}
	next := 0
	for row := range base.len() {
		id, stay := base.id(row), int32(gone)
		for next < len(d.picks) && d.picks[next].id < id {
			next++
		}
		if next < len(d.picks) && d.picks[next].id == id {
			stay, d.picks[next].row = int32(next), int32(row)
		}
		d.stays = append(d.stays, stay)
	}
}

func (d *draft) compare(p *pick) delta {
	return d.base.compare(int(p.row), &d.frame.Entities[p.index], d.frame.Tick, &d.scratch)
}

// writeComplete writes every pick. It gives up as soon as that is over limit bytes.
func (d *draft) writeComplete(limit int) bool { return d.write(false, 8*limit) }

// writePartial writes what choose decided, which is known to fit.
func (d *draft) writePartial() { d.write(true, 8*MaxBody) }

func (d *draft) write(partial bool, limit int) bool {
	w := &d.out
	w.reset()
	skipped := uint32(0)
	for _, stay := range d.stays {
		switch {
		case w.len() > limit:
			return false
		case stay == gone:
			w.golomb(skipped)
			w.write(opLeave, opLeaveBits)
		case d.picks[stay].fate != sent:
			skipped++
			continue
		default:
			delta := d.compare(&d.picks[stay])
			kind := delta.classify()
			if kind == onCourse && !partial {
				skipped++
				continue
			}
			w.golomb(skipped)
			w.record(&delta, kind)
		}
		skipped = 0
	}
	if skipped > 0 {
		w.golomb(skipped)
	}

	next := uint32(0)
	for i := range d.picks {
		p := &d.picks[i]
		if p.row != gone || p.fate == omitted {
			continue
		}
		if w.len() > limit {
			return false
		}
		w.flag(true)
		w.golomb(p.id - next)
		next = p.id + 1
		if !partial || w.flag(p.fate == sent) {
			w.full(&d.frame.Entities[p.index])
		}
	}
	w.flag(false)
	return w.len() <= limit
}

// fill records in t what the client will hold after this snapshot.
func (d *draft) fill(t *table) {
	for i := range d.picks {
		switch p := &d.picks[i]; {
		case p.fate == sent:
			t.rows = append(t.rows, p.index)
		case p.fate == held && p.row == gone:
			t.appendHeld(heldRow{id: p.id, blank: true})
		case p.fate == held:
			t.appendHeld(d.base.hold(int(p.row)))
		}
	}
	t.whole = len(t.held) == 0 && len(t.rows) == len(d.frame.Entities)
}
