package snapshot

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/waystone-engine/waystone/messages"
)

const (
	quantum  = 0.01
	tickRate = 30
	fullRoom = 1150
)

func scene(viewRadius float64) *messages.Scene {
	return &messages.Scene{Quantum: quantum, ViewRadius: viewRadius}
}

// crowd walks a square at 5 units a second. Each walker turns about once a second.
type crowd struct {
	random  *rand.Rand
	side    float64
	tick    uint64
	walkers []walker
	lastID  uint32
}

type walker struct {
	Entity
	x, y, z, heading, speed float64
}

func newCrowd(seed uint64, n int, side float64) *crowd {
	c := &crowd{random: rand.New(rand.NewPCG(seed, 0)), side: side}
	for range n {
		c.join()
	}
	return c
}

func (c *crowd) join() {
	c.lastID++
	c.walkers = append(c.walkers, walker{
		Entity: Entity{ID: c.lastID, LookType: 0xC0FFEE01, Look: fmt.Appendf(nil, "bot-%d", c.lastID)},
		x:      c.random.Float64() * c.side, z: c.random.Float64() * c.side,
		heading: c.random.Float64() * 2 * math.Pi, speed: 5.0 / tickRate,
	})
}

func (c *crowd) step() *Frame {
	c.tick++
	f := &Frame{Tick: c.tick, Entities: make([]Entity, len(c.walkers))}
	for i := range c.walkers {
		w := &c.walkers[i]
		if w.speed > 0 && c.random.IntN(tickRate) == 0 {
			w.heading = c.random.Float64() * 2 * math.Pi
		}
		x := max(0, min(w.x+w.speed*math.Sin(w.heading), c.side))
		z := max(0, min(w.z+w.speed*math.Cos(w.heading), c.side))
		w.Vel[0], w.Vel[2] = QuantiseVelocity(x-w.x, quantum, w.Vel[0]), QuantiseVelocity(z-w.z, quantum, w.Vel[2])
		w.x, w.z = x, z
		w.Pos = [3]int32{Quantise(x, quantum), Quantise(w.y, quantum), Quantise(z, quantum)}
		w.Yaw = QuantiseAngle(w.heading)
		w.LastInput++
		f.Entities[i] = w.Entity
	}
	return f
}

func (c *crowd) frames(n int) []*Frame {
	frames := make([]*Frame, n)
	for i := range frames {
		frames[i] = c.step()
	}
	return frames
}

func frameOf(tick uint64, entities ...Entity) *Frame { return &Frame{Tick: tick, Entities: entities} }

// at is an entity that stands x quanta along the X axis.
func at(id uint32, x int32) Entity { return Entity{ID: id, Pos: [3]int32{x, 0, 0}} }

// sender is an Encoder whose snapshots are each confirmed in time to be lag ticks old as a baseline.
type sender struct {
	Encoder
	lag, room, allowance int

	sent  int
	notes [64]uint32
	body  []byte
}

func newSender(own uint32, viewRadius float64, lag int) *sender {
	s := &sender{lag: lag, room: fullRoom, allowance: fullRoom}
	s.Reset(1, own, scene(viewRadius))
	return s
}

func (s *sender) encode(f *Frame) []byte {
	if s.sent >= s.lag {
		s.Acked(s.notes[(s.sent-s.lag)%len(s.notes)])
	}
	s.body, s.notes[s.sent%len(s.notes)] = s.Encode(s.body[:0], f, s.room, s.allowance)
	s.sent++
	return s.body
}

// pipe is a sender and its client, on a link that loses nothing.
type pipe struct {
	*sender
	client Decoder
}

func newPipe(own uint32, viewRadius float64, lag int) *pipe {
	p := &pipe{sender: newSender(own, viewRadius, lag)}
	p.client.Reset(1)
	return p
}

// send passes a frame through, and checks each entity that it brought up to date.
func (p *pipe) send(t testing.TB, f *Frame) *Snapshot {
	t.Helper()
	s, err := p.client.Decode(p.encode(f))
	if err != nil || s == nil {
		t.Fatalf("tick %d: Decode(%x) = %v, %v", f.Tick, p.body, s, err)
	}
	if len(p.body) > p.room {
		t.Fatalf("tick %d: %d bytes in a room of %d", f.Tick, len(p.body), p.room)
	}
	for _, state := range s.Entities {
		if state.Tick == f.Tick && !matches(state, f.Find(state.ID)) {
			t.Fatalf("tick %d: decoded %+v, want %+v", f.Tick, state, f.Find(state.ID))
		}
	}
	return s
}

func matches(s State, e *Entity) bool {
	return e != nil && s.ID == e.ID && s.Pos == e.Pos && s.Vel == e.Vel && s.Yaw == e.Yaw && s.Pitch == e.Pitch &&
		s.Teleports == e.Teleports && s.LookType == e.LookType && bytes.Equal(s.Look, e.Look)
}

func ids(s *Snapshot) (ids []uint32) {
	for _, e := range s.Entities {
		ids = append(ids, e.ID)
	}
	return ids
}

func isPartial(body []byte) bool { return body[1]&partialFlag != 0 }
func distanceOf(body []byte) int { return int(body[1] & maxDistance) }
