package snapshot

// A record says what became of one entity of the baseline. Its first bits give its kind:
//
//	0    nudge: on course, but for one quantum on X or Z, as rounding leaves it
//	10   change
//	110  leave
//	111  on course
const (
	opChange, opChangeBits = 0b10, 2
	opLeave, opLeaveBits   = 0b110, 3
	opCourse, opCourseBits = 0b111, 3

	nudgeBits = 3

	// smallTurnBits is the size of an angle that is sent as a signed difference.
	smallTurnBits = 7
)

// predict is where an entity is after age ticks, if for the last turned of them it had the velocity
// now instead of was. Every client must get exactly the same.
func predict(pos, was, now int32, age, turned int64) int32 {
	const half, shift = VelocityScale / 2, 4
	moved := (int64(was)*(age-turned) + int64(now)*turned + half) >> shift
	return int32(max(-MaxPosition, min(int64(pos)+moved, MaxPosition)))
}

func predictAll(pos, was, now *[3]int32, age, turned int64) [3]int32 {
	return [3]int32{
		predict(pos[0], was[0], now[0], age, turned),
		predict(pos[1], was[1], now[1], age, turned),
		predict(pos[2], was[2], now[2], age, turned),
	}
}

func ageOf(stateTick, tick uint64) int64 { return int64(min(tick-stateTick, maxPredictedAge)) }

func difference(a, b [3]int32) [3]int32 { return [3]int32{a[0] - b[0], a[1] - b[1], a[2] - b[2]} }

// delta is an entity beside the state that the client has of it.
type delta struct {
	was, now *Entity // was has no look to rely on, and is nil if the client has no state
	age      int64
	newLook  bool
}

// The shortest record that a delta can take: these, or a nudge from 0 to 7.
const (
	onCourse = -1
	changed  = -2
)

func (d *delta) classify() int {
	was, now := d.was, d.now
	if was == nil || d.newLook || was.Vel != now.Vel || was.Yaw != now.Yaw || was.Pitch != now.Pitch ||
		was.Teleports != now.Teleports || now.Pos[1] != predict(was.Pos[1], was.Vel[1], 0, d.age, 0) {
		return changed
	}
	x := uint32(now.Pos[0] - predict(was.Pos[0], was.Vel[0], 0, d.age, 0) + 1)
	z := uint32(now.Pos[2] - predict(was.Pos[2], was.Vel[2], 0, d.age, 0) + 1)
	if x > 2 || z > 2 {
		return changed
	}
	return int(nudgeCodes[x][z])
}

// nudgeCodes is indexed by the errors on X and Z, plus one. nudges is its inverse.
var (
	nudgeCodes = [3][3]int8{{0, 1, 2}, {3, onCourse, 4}, {5, 6, 7}}
	nudges     = [8][3]int32{{-1, 0, -1}, {-1, 0, 0}, {-1, 0, 1}, {0, 0, -1}, {0, 0, 1}, {1, 0, -1}, {1, 0, 0}, {1, 0, 1}}
)

// ticksSinceTurn finds the moment of a single change of velocity that best explains the position.
func (d *delta) ticksSinceTurn() int64 {
	var along, length float64
	for axis := range 3 {
		turn := float64(d.now.Vel[axis] - d.was.Vel[axis])
		off := float64(d.now.Pos[axis] - predict(d.was.Pos[axis], d.was.Vel[axis], 0, d.age, 0))
		// The conversions forbid fused multiply-add, so that every processor writes the same bytes.
		along += float64(turn * off)
		length += float64(turn * turn)
	}
	return int64(max(0, min(along*VelocityScale/length+0.5, float64(d.age))))
}

// record writes the record of the kind that classify gave.
func (w *bitWriter) record(d *delta, kind int) {
	switch {
	case kind >= 0:
		w.write(uint32(kind), 1+nudgeBits)
	case kind == onCourse:
		w.write(opCourse, opCourseBits)
	case d.was == nil:
		w.write(opChange, opChangeBits)
		w.full(d.now)
	default:
		w.write(opChange, opChangeBits)
		w.change(d)
	}
}

func (w *bitWriter) change(d *delta) {
	was, now := d.was, d.now
	teleported := was.Teleports != now.Teleports
	if w.flag(teleported || d.newLook) {
		if w.flag(teleported) {
			w.golomb(uint32(now.Teleports - was.Teleports - 1))
		}
		if w.flag(d.newLook) {
			w.look(now)
		}
	}
	turned := w.flag(was.Vel != now.Vel)
	if turned {
		w.vector(difference(now.Vel, was.Vel))
	}
	if teleported {
		w.vector(now.Pos)
	} else {
		var since int64
		if turned {
			since = d.ticksSinceTurn()
			w.golomb(uint32(d.age - since))
		}
		for _, off := range difference(now.Pos, predictAll(&was.Pos, &was.Vel, &now.Vel, d.age, since)) {
			w.golomb(zigzag(off))
		}
	}
	w.angle(was.Yaw, now.Yaw)
	w.angle(was.Pitch, now.Pitch)
}

// full writes an entity of which the client has no state.
func (w *bitWriter) full(e *Entity) {
	w.vector(e.Pos)
	w.vector(e.Vel)
	w.angle(0, e.Yaw)
	w.angle(0, e.Pitch)
	w.golomb(uint32(e.Teleports))
	w.look(e)
}

func (w *bitWriter) angle(was, now uint16) {
	if !w.flag(was != now) {
		return
	}
	turn := (now - was + 1<<(smallTurnBits-1)) % AngleSteps
	if w.flag(turn >= 1<<smallTurnBits) {
		w.write(uint32(now%AngleSteps), angleBits)
	} else {
		w.write(uint32(turn), smallTurnBits)
	}
}

func (w *bitWriter) look(e *Entity) {
	if w.flag(e.LookType != w.lookType) {
		w.write(e.LookType, 32)
		w.lookType = e.LookType
	}
	w.golomb(uint32(len(e.Look)))
	for _, b := range e.Look {
		w.write(uint32(b), 8)
	}
}
