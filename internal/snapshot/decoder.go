package snapshot

import (
	"errors"
	"fmt"
	"slices"
)

// ErrNoBaseline is wrapped by the error for a snapshot whose baseline the decoder does not have.
// That is normal for a packet that comes very late.
var ErrNoBaseline = errors.New("baseline is gone")

// State is an entity as a client knows it. Its fields equal those of the server's [Entity] at Tick.
type State struct {
	ID         uint32
	Pos        [3]int32
	Vel        [3]int32
	Yaw, Pitch uint16
	Teleports  uint8

	// blank marks a table's row that only holds an entity's place. A Snapshot has none.
	blank bool

	LookType uint32
	Look     []byte // immutable, and safe to keep

	// Tick is older than the snapshot's if there was no room for the entity. It never decreases
	// from one snapshot to the next.
	Tick uint64
}

// Snapshot is what one body told a client. It and its slices belong to the Decoder, must not be
// changed, and last until its next call.
type Snapshot struct {
	Tick      uint64
	LastInput uint32

	// Entities is all that is in view, sorted by ID. One that is not here has left.
	Entities []State

	// Cosmetics have only Type and Payload. The payloads point into the body.
	Cosmetics []Cosmetic

	// Late is set if a newer snapshot came first. A late one has no Entities, only Cosmetics.
	Late bool
}

// Decoder reads one client's snapshots.
//
// Call Reset at each View message, and with a new link start from the zero value, which ignores all
// until its first Reset. Give Decode the unreliable body of each new packet, and confirm the packet
// only if there is no error: the server builds on what is confirmed.
type Decoder struct {
	view    uint8
	started bool

	tables []decoded // what the server may still name as a baseline, oldest first
	spare  [][]State
	floor  uint64 // the newest baseline that the server has named

	shown   []State    // the Entities of the newest snapshot
	merged  [2][]State // take turns as shown while snapshots are partial
	entered []State
	looks   []byte
	result  Snapshot
}

// decoded is the table of one snapshot.
type decoded struct {
	tick      uint64
	lastInput uint32
	rows      []State
}

// Reset starts a view, and forgets all of the one before.
func (d *Decoder) Reset(view uint32) {
	*d = Decoder{view: uint8(view), started: true}
}

// Decode reads a body. It returns nil and no error for one that has nothing to tell: it is empty,
// of another view, or a repeat. An error changes nothing but that the last Snapshot is over.
func (d *Decoder) Decode(body []byte) (*Snapshot, error) {
	if len(body) == 0 || !d.started || body[0] != d.view {
		return nil, nil
	}
	if len(body) > MaxBody {
		return nil, fmt.Errorf("%w snapshot: %d bytes is over the limit of %d", ErrMalformed, len(body), MaxBody)
	}
	r := byteReader{rest: body[1:]}
	h, base, err := d.readHeader(&r)
	if err != nil {
		return nil, err
	}
	place := len(d.tables)
	for ; place > 0 && d.tables[place-1].tick >= h.tick; place-- {
		if d.tables[place-1].tick == h.tick {
			return nil, nil
		}
	}

	rows := d.readRows(&r, h, base)
	cosmetics := d.result.Cosmetics[:0]
	for len(r.rest) > 0 {
		cosmetics = append(cosmetics, Cosmetic{Type: r.fixed(4), Payload: r.sized(MaxCosmetic)})
	}
	if r.bad {
		d.spare = append(d.spare, rows)
		return nil, fmt.Errorf("%w snapshot of tick %d: it is cut short or out of range", ErrMalformed, h.tick)
	}

	d.result = Snapshot{Tick: h.tick, LastInput: h.lastInput, Cosmetics: cosmetics, Late: place < len(d.tables)}
	if !d.result.Late {
		d.show(rows, h)
		d.result.Entities = d.shown
	}
	d.tables = slices.Insert(d.tables, place, decoded{h.tick, h.lastInput, rows})
	if h.distance > 0 {
		d.floor = max(d.floor, h.tick-h.distance)
	}
	d.forget()
	return &d.result, nil
}

// readRows reads the entity part into a spare table, and leaves r after it.
func (d *Decoder) readRows(r *byteReader, h header, base []State) (rows []State) {
	if last := len(d.spare) - 1; last >= 0 {
		rows, d.spare = d.spare[last][:0], d.spare[:last]
	}
	records := recordReader{bitReader: bitReader{buf: r.rest}, tick: h.tick, partial: h.partial, looks: d.looks}
	rows = records.survivors(rows, base)
	d.entered = records.newcomers(d.entered[:0], MaxVisible-len(rows))
	d.looks = records.looks

	rows, distinct := mergeByID(rows, d.entered)
	if padding := records.read(-records.at % 8); padding != 0 || records.failed() || !distinct {
		r.fail()
	} else {
		r.take(int(records.at / 8))
	}
	return rows
}

// mergeByID adds more to rows, both being sorted, and says whether they had no ID in common.
func mergeByID(rows, more []State) (merged []State, distinct bool) {
	i := len(rows) - 1
	rows = append(rows, more...)
	for j, row := range slices.Backward(more) {
		for ; i >= 0 && rows[i].ID >= row.ID; i-- {
			if rows[i].ID == row.ID {
				return rows, false
			}
			rows[i+j+1] = rows[i]
		}
		rows[i+j+1] = row
	}
	return rows, true
}

// show makes the newest table what the client sees. A row that a partial snapshot held over comes
// from the baseline, and the client may have seen a newer state since, or seen the entity leave.
func (d *Decoder) show(rows []State, h header) {
	if !h.partial {
		d.shown = rows
		return
	}
	before, now := d.shown, d.merged[0][:0]
	for i := range rows {
		row := &rows[i]
		for len(before) > 0 && before[0].ID < row.ID {
			before = before[1:]
		}
		wasShown := len(before) > 0 && before[0].ID == row.ID
		switch {
		case wasShown && (row.blank || before[0].Tick > row.Tick):
			now = append(now, before[0])
		case wasShown || !row.blank && row.Tick == h.tick:
			now = append(now, *row)
		}
	}
	d.shown, d.merged = now, [2][]State{d.merged[1], now}
}

// forget recycles the tables that the server will not name again. Its baseline only moves forward.
func (d *Decoder) forget() {
	newest, stale := d.tables[len(d.tables)-1].tick, 0
	for _, t := range d.tables {
		if newest-t.tick <= maxDistance && (t.tick >= d.floor || d.floor-t.tick <= lateTicks) {
			break
		}
		d.spare = append(d.spare, t.rows)
		stale++
	}
	d.tables = slices.Delete(d.tables, 0, stale)
}
