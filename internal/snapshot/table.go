package snapshot

import (
	"bytes"
	"hash/maphash"
)

// table is the server's copy of what a client holds after one snapshot, sorted by ID. Entities that
// were sent are only pointed at, so it pins that snapshot's frame and no other. The zero value is
// the empty table that stands for no baseline.
type table struct {
	note      uint32
	frame     *Frame
	lastInput uint32

	// whole says that the rows are exactly the frame's entities. Otherwise each row is an index
	// into them, or the complement of an index into held.
	whole bool
	rows  []int32
	held  []heldRow
}

// heldRow is an entity for which a snapshot had no room: a copy of its older state, or a blank.
type heldRow struct {
	id         uint32
	pos, vel   [3]int32
	yaw, pitch uint16
	teleports  uint8
	blank      bool
	lookType   uint32
	look       uint64 // a hash, since the bytes may pin a whole old frame
	tick       uint64
}

// lookSeed is random, so that nobody can choose two looks with one hash.
var lookSeed = maphash.MakeSeed()

func (t *table) len() int {
	if t.whole {
		return len(t.frame.Entities)
	}
	return len(t.rows)
}

// at returns a row as one of its two forms.
func (t *table) at(row int) (*Entity, *heldRow) {
	if !t.whole {
		if row = int(t.rows[row]); row < 0 {
			return nil, &t.held[^row]
		}
	}
	return &t.frame.Entities[row], nil
}

func (t *table) id(row int) uint32 {
	e, held := t.at(row)
	if e == nil {
		return held.id
	}
	return e.ID
}

// compare sets a row beside the entity's state at tick. The result may point at scratch.
func (t *table) compare(row int, now *Entity, tick uint64, scratch *Entity) delta {
	e, held := t.at(row)
	switch {
	case e != nil:
		return delta{e, now, ageOf(t.frame.Tick, tick), e.LookType != now.LookType || !bytes.Equal(e.Look, now.Look)}
	case held.blank:
		return delta{now: now}
	}
	*scratch = Entity{Pos: held.pos, Vel: held.vel, Yaw: held.yaw, Pitch: held.pitch, Teleports: held.teleports}
	newLook := held.lookType != now.LookType || held.look != maphash.Bytes(lookSeed, now.Look)
	return delta{scratch, now, ageOf(held.tick, tick), newLook}
}

// hold copies a row for a later table.
func (t *table) hold(row int) heldRow {
	e, held := t.at(row)
	if e == nil {
		return *held
	}
	return heldRow{
		id: e.ID, pos: e.Pos, vel: e.Vel, yaw: e.Yaw, pitch: e.Pitch, teleports: e.Teleports,
		lookType: e.LookType, look: maphash.Bytes(lookSeed, e.Look), tick: t.frame.Tick,
	}
}

func (t *table) appendHeld(row heldRow) {
	t.rows = append(t.rows, ^int32(len(t.held)))
	t.held = append(t.held, row)
}
