package snapshot

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// story writes one golden sequence. Its entities are edited in place between ticks.
type story struct {
	t *testing.T
	goldenSequence
	encoder Encoder
	decoder Decoder

	tick      uint64
	entities  []Entity
	cosmetics []Cosmetic
	allowance int
	note      uint32
	frames    map[uint64]*Frame
}

func newStory(t *testing.T, name string, tick uint64, entities ...Entity) *story {
	s := &story{t: t, tick: tick, entities: entities, allowance: fullRoom, frames: map[uint64]*Frame{}}
	s.Name, s.View = name, 0x100+goldenView
	s.encoder.Reset(s.View, entities[0].ID, scene(0))
	s.decoder.Reset(s.View)
	return s
}

// pass moves everything along its course.
func (s *story) pass(ticks int32) {
	s.tick += uint64(ticks)
	s.entities[0].LastInput += uint32(ticks)
	for i := range s.entities {
		for axis, v := range s.entities[i].Vel {
			to := float64(s.entities[i].Pos[axis]) + math.Floor(float64(v*ticks)/VelocityScale+0.5)
			s.entities[i].Pos[axis] = Quantise(to, 1)
		}
	}
}

func (s *story) encode() (body []byte) {
	s.frames[s.tick] = &Frame{Tick: s.tick, Entities: slices.Clone(s.entities), Cosmetics: s.cosmetics}
	body, s.note = s.encoder.Encode(nil, s.frames[s.tick], fullRoom, s.allowance)
	s.cosmetics = nil
	return body
}

func (s *story) expect(result, about string, body []byte) {
	s.t.Helper()
	step := decodeStep(&s.decoder, about, body)
	if step.Result != result {
		s.t.Errorf("%s: %s, want %s", about, step.Result, result)
	}
	for i := range step.Entities {
		if state := s.decoder.shown[i]; !matches(state, s.frames[state.Tick].Find(state.ID)) {
			s.t.Errorf("%s: decoded %+v", about, state)
		}
	}
	s.Steps = append(s.Steps, step)
}

// show sends the present state, has it confirmed, and lets a tick pass.
func (s *story) show(about string) {
	s.t.Helper()
	s.expect("shown", about, s.encode())
	s.encoder.Acked(s.note)
	s.pass(1)
}

func goldenSequences(t *testing.T) []goldenSequence {
	return []goldenSequence{goldenRecords(t), goldenExtremes(t), goldenPartials(t), goldenDisorder(t), goldenRefusals(t), goldenWalk(t)}
}

func goldenRecords(t *testing.T) goldenSequence {
	s := newStory(t, "every kind of record", 65530,
		Entity{ID: 1, Pos: [3]int32{100, 0, -200}, Vel: [3]int32{24, 0, -24}, Yaw: 1000, LookType: 0xF1E2D3C4, Look: []byte("ann"), LastInput: 300},
		Entity{ID: 2, Pos: [3]int32{5, 6, 7}, Vel: [3]int32{0, -9, 0}, Yaw: 10, Pitch: 4090, Teleports: 254, LookType: 0xF1E2D3C4},
		Entity{ID: 900})
	a, b := &s.entities[0], &s.entities[1]
	s.show("no baseline: all enter")
	s.show("all on course; halves round up")
	for _, nudge := range nudges {
		b.Pos[0], b.Pos[2] = b.Pos[0]+nudge[0], b.Pos[2]+nudge[2]
		s.show("a nudge")
	}
	s.entities[2].Pos = [3]int32{-40, 1, 2}
	s.show("the last row moves, so no skip follows it")
	s.pass(2)
	a.Vel = [3]int32{-260, 0, 70}
	s.pass(3)
	s.show("a turn half way since the baseline")
	a.Yaw, a.Pitch, b.Yaw, b.Pitch = 1063, 4032, 74, 3
	s.show("the largest small turns, the smallest large one, and one across zero")
	b.Pos, b.Vel, b.Teleports = [3]int32{9000, 0, -9000}, [3]int32{}, 1
	s.show("teleports, whose count wraps")
	a.Look, b.LookType, b.Teleports = []byte("anne"), 0, 2
	s.show("new looks, one with a teleport")
	s.entities = []Entity{*a, at(5, 1), s.entities[2], at(901, 2)}
	s.show("one leaves and two enter")
	s.entities[0].LastInput -= 3
	s.cosmetics = []Cosmetic{{Type: 0xAABBCCDD, Payload: []byte(strings.Repeat("x", 130))}, {Type: 1}}
	s.show("cosmetics, and a last input that fell behind")
	s.pass(maxDistance - 1)
	s.show("the oldest baseline")
	s.pass(maxDistance)
	s.entities = s.entities[:2]
	s.show("no baseline again: the others are gone")
	return s.goldenSequence
}

func goldenExtremes(t *testing.T) goldenSequence {
	s := newStory(t, "the ends of every range", 1<<53-10,
		Entity{ID: 1, Pos: [3]int32{MaxPosition, -MaxPosition, 0}, Vel: [3]int32{MaxVelocity, -MaxVelocity, -MaxVelocity}, LastInput: math.MaxUint32},
		Entity{ID: math.MaxUint32, LookType: math.MaxUint32, Look: []byte(strings.Repeat("\xfe", MaxLook))})
	a := &s.entities[0]
	s.show("the largest values")
	s.entities = s.entities[:1]
	s.show("predictions are clamped, and the last input wraps")
	a.Pos, a.Vel = [3]int32{-MaxPosition, MaxPosition, 0}, [3]int32{-MaxVelocity, MaxVelocity, 0}
	a.LastInput += 1 << 31
	s.show("the largest errors")
	return s.goldenSequence
}

func goldenPartials(t *testing.T) goldenSequence {
	walker := func(id uint32) Entity {
		return Entity{ID: id, Pos: [3]int32{int32(id) * 100}, Vel: [3]int32{0, 0, 40}, Look: []byte("abcd")}
	}
	s := newStory(t, "a tight budget", 10, walker(1), walker(2), walker(3))
	s.show("complete")
	s.entities = append(s.entities, walker(4))
	s.expect("shown", "entity 4 enters, unconfirmed", s.encode())
	s.pass(1)
	s.allowance = 0
	s.show("partial: 2 and 3 keep the newer states on screen, and 4 stays by a blank row")
	s.entities[1].HiddenFrom = 1
	s.expect("shown", "entity 2 leaves, unconfirmed", s.encode())
	s.pass(1)
	s.entities[1].HiddenFrom = 0
	s.show("its row is held over, but it is not shown until it is sent")
	s.entities = append(s.entities, walker(5))
	s.allowance = 26
	s.show("partial: an entity enters with its state")
	s.allowance = fullRoom
	s.show("complete: held rows are predicted from their own ticks, and the blank one is filled")

	s.allowance = 0
	for range maxPredictedAge/maxDistance + 1 {
		s.pass(maxDistance - 1)
		s.encoder.viewer.drySpell = 0
		s.show("held over")
	}
	s.allowance = fullRoom
	s.show("a prediction stops at 1023 ticks")
	return s.goldenSequence
}

func goldenDisorder(t *testing.T) goldenSequence {
	s := newStory(t, "loss, repeats and reordering", 1, Entity{ID: 1, Vel: [3]int32{16}}, Entity{ID: 2, Vel: [3]int32{32}})
	s.show("the first")
	s.cosmetics = []Cosmetic{{Type: 5}}
	slow, slowNote := s.encode(), s.note
	s.pass(1)
	slower := s.encode()
	s.pass(1)
	s.allowance = 0
	fast := s.encode()
	s.expect("shown", "a partial one overtakes two", fast)
	s.expect("ignored", "a repeat", fast)
	s.expect("late", "a late one gives only cosmetics", slow)
	s.encoder.Acked(slowNote)
	s.pass(1)
	s.show("but it serves as a baseline, whose held state is newer than the screen's")
	s.pass(maxDistance)
	s.show("much later")
	s.expect("no_baseline", "too late", slower)
	s.expect("ignored", "another view", []byte{goldenView + 1, 0xff})
	s.expect("ignored", "an empty body", nil)
	return s.goldenSequence
}

func goldenRefusals(t *testing.T) goldenSequence {
	s := newStory(t, "malformed bodies change nothing", 1, at(1, MaxPosition))
	s.show("the baseline")
	good := s.encode()
	forge := func(about string, partial bool, write func(w *bitWriter)) {
		var w bitWriter
		write(&w)
		w.flag(false)
		s.expect("malformed", about, append(header{tick: 2, distance: 1, partial: partial}.appendTo(nil, goldenView, 0), w.finish()...))
	}
	enter := func(w *bitWriter, gap uint32, e Entity) { w.flag(true); w.golomb(gap); w.full(&e) }
	s.expect("malformed", "the header is cut short", good[:3])
	s.expect("malformed", "the entities are cut short", good[:5])
	s.expect("malformed", "the reserved flag", slices.Concat([]byte{good[0], good[1] | reservedFlag}, good[2:]))
	s.expect("malformed", "padding that is not zero", append(slices.Clone(good[:5]), good[5]|1))
	s.expect("malformed", "a cosmetic is cut short", append(slices.Clone(good), 1, 0, 0, 0, 2, 9))
	forge("a skip past the end", false, func(w *bitWriter) { w.golomb(2) })
	forge("a Golomb code over 32 bits", false, func(w *bitWriter) { w.write(0, 32); w.write(1, 1); w.write(1, 32) })
	forge("a position out of range", false, func(w *bitWriter) { w.golomb(0); w.write(6, 4) })
	forge("a turn before the baseline", false, func(w *bitWriter) {
		w.golomb(0)
		w.write(0b10_0_1, 4)
		w.vector([3]int32{-1})
		w.golomb(2)
		w.write(0b111_0_0, 5)
	})
	forge("an ID that the table has", false, func(w *bitWriter) { w.golomb(1); enter(w, 1, Entity{}) })
	forge("an ID over 32 bits", false, func(w *bitWriter) { w.golomb(1); enter(w, math.MaxUint32, Entity{}); enter(w, 0, Entity{}) })
	forge("a velocity out of range", false, func(w *bitWriter) { w.golomb(1); enter(w, 2, Entity{Vel: [3]int32{MaxVelocity + 1}}) })
	forge("a look that is too long", false, func(w *bitWriter) { w.golomb(1); enter(w, 2, Entity{Look: make([]byte, MaxLook+1)}) })
	forge("too many rows", true, func(w *bitWriter) {
		w.golomb(1)
		w.write(0b1_011_0, 5)
		for range MaxVisible - 1 {
			w.write(0b1_1_0, 3)
		}
	})
	s.expect("shown", "the good one", good)
	s.expect("shown", "a blank row", []byte{goldenView, partialFlag | 1, 3, 0, 0, 0b010_1_011_0, 0})
	s.expect("malformed", "a blank row cannot be on course", []byte{goldenView, 1, 4, 0, 0, 0b011_0_0000})
	return s.goldenSequence
}

// goldenWalk is steady play with a round trip of three ticks. It uses whole numbers alone, so that
// every processor writes the same file.
func goldenWalk(t *testing.T) goldenSequence {
	s := newStory(t, "steady play", 1000, at(1, 0), at(2, 500), at(3, -500), at(4, 900))
	var notes []uint32
	for tick := range 20 {
		e := &s.entities[tick*7%4]
		if tick%3 == 0 {
			e.Vel, e.Yaw = [3]int32{int32(tick*137%533 - 266), 0, int32(tick*311%533 - 266)}, uint16(tick*997%AngleSteps)
		}
		s.pass(1)
		if tick >= 3 {
			s.encoder.Acked(notes[tick-3])
		}
		s.expect("shown", "a tick", s.encode())
		notes = append(notes, s.note)
	}
	return s.goldenSequence
}

func goldenInputBodies() []goldenInputs {
	long := hexBytes(strings.Repeat("z", MaxInput))
	return []goldenInputs{
		{About: "no inputs"},
		{About: "one input", Body: "\x07\x01\x02ab", View: 7, First: 1, Inputs: []hexBytes{"ab"}},
		{About: "empty inputs", Body: "\x07\x01\x00\x81", View: 7, First: 1, Inputs: []hexBytes{"", ""}},
		{About: "runs", Body: "\xff\xac\x02\x01a\x82\x01b\x01a\x81", View: 255, First: 300, Inputs: []hexBytes{"a", "a", "a", "b", "a", "a"}},
		{About: "the most, longest and last", Body: "\x07\xf0\xff\xff\xff\x0f\x80" + long + "\x8f", View: 7, First: math.MaxUint32 - 15,
			Inputs: slices.Repeat([]hexBytes{long}, MaxRepeatedInputs)},
		{About: "a header alone", Body: "\x07\x01", Malformed: true},
		{About: "number 0", Body: "\x07\x00\x00", Malformed: true},
		{About: "cut short", Body: "\x07\x01\x02a", Malformed: true},
		{About: "a repeat of nothing", Body: "\x07\x01\x81", Malformed: true},
		{About: "seventeen inputs", Body: "\x07\x01\x00\x90", Malformed: true},
		{About: "a number over 32 bits", Body: "\x07\xff\xff\xff\xff\x0f\x00\x81", Malformed: true},
	}
}
