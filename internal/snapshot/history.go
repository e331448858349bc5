package snapshot

import "slices"

// history is the tables of the snapshots that may yet serve as a baseline.
type history struct {
	// tables is oldest first. Its spare capacity holds buffers for reuse.
	tables    []table
	confirmed bool   // the oldest table is the baseline
	notes     uint32 // the last note given out; it runs on across views
	// first holds the tables of a quick link, beside the rest of its connection.
	first [4]table
}

// noBaseline is never changed.
var noBaseline = new(table)

// baseline returns the newest confirmed table that a snapshot of tick can name.
func (h *history) baseline(tick uint64) *table {
	for len(h.tables) > 0 && tick-h.tables[0].frame.Tick > maxDistance {
		h.drop(0, 1)
	}
	if !h.confirmed {
		return noBaseline
	}
	return &h.tables[0]
}

// confirm makes a table the baseline, and forgets those before it.
func (h *history) confirm(note uint32) {
	for i := range h.tables {
		if h.tables[i].note == note {
			h.drop(0, i)
			h.confirmed = true
			if len(h.tables) == 1 && cap(h.tables) > len(h.first) {
				h.tables = append(h.first[:0], h.tables[0]) // The link has caught up.
			}
			return
		}
	}
}

// add returns a new, empty table that will get about this many rows. It keeps the baseline, but may move it.
func (h *history) add(f *Frame, lastInput uint32, rows int) *table {
	limit := max(minTables, min(maxRows/(rows+1), maxTables))
	for len(h.tables) >= limit {
		h.thin()
	}
	switch {
	case h.tables == nil:
		h.tables = h.first[:0]
	case len(h.tables) == cap(h.tables):
		h.tables = slices.Grow(h.tables, 1)
		clear(h.first[:]) // It would keep their frames.
	}
	if end := cap(h.tables); end > limit {
		clear(h.tables[limit:end])
	}
	h.tables = h.tables[:len(h.tables)+1]
	t := &h.tables[len(h.tables)-1]
	h.notes = max(h.notes+1, 1) // 0 is no note.
	*t = table{note: h.notes, frame: f, lastInput: lastInput, rows: reuse(t.rows, rows), held: reuse(t.held, rows)}
	return t
}

// thin drops the table that leaves the smallest gap. Dropping the oldest instead would, on a link
// slower than the history is long, drop every table just before it is confirmed.
func (h *history) thin() {
	gap := func(i int) uint64 { return h.tables[i+1].frame.Tick - h.tables[i-1].frame.Tick }
	best := 1
	for i := 2; i < len(h.tables)-1; i++ {
		if gap(i) <= gap(best) {
			best = i
		}
	}
	h.drop(best, best+1)
}

func (h *history) drop(from, to int) {
	kept := from
	for i := to; i < len(h.tables); i++ {
		h.tables[kept], h.tables[i] = h.tables[i], h.tables[kept]
		kept++
	}
	for i := kept; i < len(h.tables); i++ {
		h.tables[i].frame = nil
	}
	h.tables = h.tables[:kept]
	if from == 0 && to > 0 {
		h.confirmed = false
	}
}

// reuse empties a buffer, or lets it go if it was grown for a crowd that has since left.
func reuse[T int32 | heldRow | watched](s []T, need int) []T {
	if cap(s) > 4*need+64 {
		return nil
	}
	return s[:0]
}
