package snapshot

import "math"

// recordReader reads the entity part of one snapshot.
type recordReader struct {
	bitReader
	tick    uint64
	partial bool
	looks   []byte // the chunk that looks are cut from; never written twice
}

// survivors appends what became of the baseline's rows.
func (r *recordReader) survivors(rows, base []State) []State {
	for len(base) > 0 && !r.failed() {
		skipped := r.upTo(len(base))
		rows = append(rows, base[:skipped]...)
		if !r.partial {
			for i := len(rows) - skipped; i < len(rows); i++ {
				r.advance(&rows[i])
			}
		}
		if base = base[skipped:]; len(base) == 0 {
			break
		}
		rows = append(rows, base[0])
		if !r.record(&rows[len(rows)-1]) {
			rows = rows[:len(rows)-1]
		}
		base = base[1:]
	}
	return rows
}

// newcomers appends the entities that the baseline lacks, in order of ID.
func (r *recordReader) newcomers(rows []State, limit int) []State {
	for next := uint64(0); r.flag() && !r.failed(); next++ {
		if next += uint64(r.golomb()); next > math.MaxUint32 || len(rows) == limit {
			r.bad = true
			break
		}
		rows = append(rows, State{ID: uint32(next), blank: true})
		if !r.partial || r.flag() {
			r.full(&rows[len(rows)-1])
		}
	}
	return rows
}

// record applies one record to s, and says whether the entity stays.
func (r *recordReader) record(s *State) bool {
	switch word := r.peek(); {
	case word>>63 == 0:
		r.at += 1 + nudgeBits
		r.advance(s)
		s.Pos = r.sum(s.Pos, nudges[word>>(63-nudgeBits)], MaxPosition)
	case word>>(64-opChangeBits) == opChange:
		r.at += opChangeBits
		if s.blank {
			r.full(s)
		} else {
			r.change(s)
		}
	case word>>(64-opLeaveBits) == opLeave:
		r.at += opLeaveBits
		return false
	default:
		r.at += opCourseBits
		r.advance(s)
	}
	return true
}

// advance moves s along its course to the snapshot's tick.
func (r *recordReader) advance(s *State) {
	r.bad = r.bad || s.blank
	age := ageOf(s.Tick, r.tick)
	for axis := range s.Pos {
		s.Pos[axis] = predict(s.Pos[axis], s.Vel[axis], 0, age, 0)
	}
	s.Tick = r.tick
}

func (r *recordReader) change(s *State) {
	teleported := false
	if r.flag() {
		if teleported = r.flag(); teleported {
			s.Teleports += uint8(r.upTo(math.MaxUint8-1)) + 1
		}
		if r.flag() {
			r.look(s)
		}
	}
	was := s.Vel
	turned := r.flag()
	if turned {
		s.Vel = r.sum(was, r.vector(), MaxVelocity)
	}
	if teleported {
		s.Pos = r.sum([3]int32{}, r.vector(), MaxPosition)
	} else {
		age, since := ageOf(s.Tick, r.tick), int64(0)
		if turned {
			since = age - int64(r.upTo(int(age)))
		}
		off := [3]int32{unzigzag(r.golomb()), unzigzag(r.golomb()), unzigzag(r.golomb())}
		s.Pos = r.sum(predictAll(&s.Pos, &was, &s.Vel, age, since), off, MaxPosition)
	}
	s.Yaw, s.Pitch = r.angle(s.Yaw), r.angle(s.Pitch)
	s.Tick = r.tick
}

func (r *recordReader) full(s *State) {
	s.Pos = r.sum([3]int32{}, r.vector(), MaxPosition)
	s.Vel = r.sum([3]int32{}, r.vector(), MaxVelocity)
	s.Yaw, s.Pitch = r.angle(0), r.angle(0)
	s.Teleports = uint8(r.upTo(math.MaxUint8))
	r.look(s)
	s.Tick, s.blank = r.tick, false
}

func (r *recordReader) angle(was uint16) uint16 {
	switch {
	case !r.flag():
		return was
	case r.flag():
		return uint16(r.read(angleBits))
	}
	return (was + uint16(r.read(smallTurnBits)) - 1<<(smallTurnBits-1)) % AngleSteps
}

func (r *recordReader) look(s *State) {
	if r.flag() {
		r.lookType = r.read(32)
	}
	s.LookType, s.Look = r.lookType, nil
	size := r.upTo(MaxLook)
	if size == 0 {
		return
	}
	if size > len(r.looks) {
		r.looks = make([]byte, lookChunk)
	}
	s.Look, r.looks = r.looks[:size:size], r.looks[size:]
	for i := range s.Look {
		s.Look[i] = byte(r.read(8))
	}
}
