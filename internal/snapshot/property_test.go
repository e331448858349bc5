package snapshot

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/seeded"
)

// weather is all that a run depends on.
type weather struct {
	Seed, FirstTick        uint64
	Walkers, Ticks         int
	Radius, Loss, Repeat   float64
	Delay, Jitter          int // ticks
	BytesPerSecond, Unrest int
	Squeeze                bool // the room is sometimes small
}

func TestEveryDecodedEntityEqualsTheServersOnAnyNetwork(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		play(t, weather{
			Seed:           rapid.Uint64().Draw(t, "seed"),
			FirstTick:      rapid.SampledFrom([]uint64{0, 1<<16 - 100, 1<<32 - 100, 1<<53 - 1000}).Draw(t, "first tick"),
			Walkers:        rapid.IntRange(1, 120).Draw(t, "walkers"),
			Ticks:          300,
			Radius:         rapid.SampledFrom([]float64{0, 8, 20}).Draw(t, "radius"),
			Loss:           rapid.SampledFrom([]float64{0, 0.05, 0.3, 0.7}).Draw(t, "loss"),
			Repeat:         rapid.SampledFrom([]float64{0, 0.3}).Draw(t, "repeat"),
			Delay:          rapid.IntRange(0, 12).Draw(t, "delay"),
			Jitter:         rapid.SampledFrom([]int{0, 2, 10, 70}).Draw(t, "jitter"),
			BytesPerSecond: rapid.SampledFrom([]int{100, 3000, 100_000}).Draw(t, "budget"),
			Unrest:         rapid.IntRange(0, 4).Draw(t, "unrest"),
			Squeeze:        rapid.Bool().Draw(t, "squeeze"),
		})
	})
}

func TestSnapshotsStayExactAcrossTheSequenceWrap(t *testing.T) {
	w := weather{Seed: 1, Walkers: 8, Ticks: 80_000, Radius: 20, Loss: 0.2, Repeat: 0.1, Delay: 1, Jitter: 3, BytesPerSecond: 2500, Unrest: 1}
	if r := play(t, w); r.packets < 70_000 || r.decoded < w.Ticks/2 {
		t.Errorf("only %d packets were sent and %d snapshots decoded", r.packets, r.decoded)
	}
}

type failer interface {
	Fatalf(format string, args ...any)
}

// run is a server and a client on real link endpoints. Its checks share no logic with the codec.
type run struct {
	t failer
	weather
	random *rand.Rand
	world  *crowd
	frames map[uint64]*Frame

	server, client link.Endpoint
	up, down       map[int][][]byte // packets by the tick of their arrival
	encoder        Encoder
	decoder        Decoder
	view           uint32

	newest           uint64
	shownAt          map[uint32]uint64
	packets, decoded int
}

const self = 1 // the viewer's entity

func play(t failer, w weather) *run {
	r := &run{t: t, weather: w, world: newCrowd(w.Seed, w.Walkers, 40), frames: map[uint64]*Frame{},
		up: map[int][][]byte{}, down: map[int][][]byte{}, shownAt: map[uint32]uint64{}}
	r.random, r.world.tick = r.world.random, w.FirstTick
	budget := NewBudget(w.BytesPerSecond)
	now := time.Unix(1e9, 0)
	for step := range w.Ticks {
		now = now.Add(time.Second / tickRate)
		if step == 0 || r.random.IntN(200) == 0 {
			r.view++
			r.encoder.Reset(r.view, self, scene(w.Radius))
			if err := r.server.Send([]byte{byte(r.view)}, link.SendOptions{Tag: uint64(r.view)}); err != nil {
				t.Fatalf("send the view: %v", err)
			}
		}
		for range w.Unrest {
			r.disturb()
		}
		f := r.world.step()
		r.frames[f.Tick] = f

		room := r.server.Room(now)
		if w.Squeeze && r.random.IntN(3) == 0 {
			room = min(room, r.random.IntN(120))
		}
		budget.Refill(time.Second/tickRate, r.server.Loss())
		body, note := r.encoder.Encode(nil, f, room, budget.Available())
		if len(body) > room {
			t.Fatalf("tick %d: %d bytes in a room of %d", f.Tick, len(body), room)
		}
		budget.Spend(len(body))
		if r.server.Confirmed() != uint64(r.view) {
			note = 0
		}
		if packet := r.server.Write(now, nil, body, note); packet != nil {
			r.packets++
			r.post(r.down, step, packet)
		}
		r.deliver(now, r.down, step, &r.client, clientSide{r})
		if packet := r.client.Write(now, nil, nil, 0); packet != nil {
			r.post(r.up, step, packet)
		}
		r.deliver(now, r.up, step, &r.server, serverSide{r})
	}
	return r
}

func (r *run) post(wire map[int][][]byte, step int, packet []byte) {
	for again := true; again; again = r.random.Float64() < r.Repeat {
		if r.random.Float64() >= r.Loss {
			arrival := step + r.Delay + r.random.IntN(r.Jitter+1)
			wire[arrival] = append(wire[arrival], packet)
		}
	}
}

func (r *run) deliver(now time.Time, wire map[int][][]byte, step int, to *link.Endpoint, h link.Handler) {
	for _, packet := range wire[step] {
		err := to.Read(now, packet, h)
		if errors.Is(err, ErrNoBaseline) && r.Jitter > 0 {
			continue
		}
		if err != nil && !errors.Is(err, link.ErrRepeat) {
			r.t.Fatalf("step %d: %v", step, err)
		}
	}
	delete(wire, step)
}

// disturb does one of the things that a game can do to its entities.
func (r *run) disturb() {
	c := r.world
	i := r.random.IntN(len(c.walkers))
	w := &c.walkers[i]
	switch r.random.IntN(12) {
	case 0:
		if len(c.walkers) < 2*r.Walkers {
			c.lastID += uint32(r.random.IntN(1 << r.random.IntN(16)))
			c.join()
		}
	case 1:
		if w.ID != self {
			c.walkers = slices.Delete(c.walkers, i, i+1)
		}
	case 2:
		w.Teleports += uint8(1 + r.random.IntN(3))
		w.x, w.z = r.random.Float64()*c.side, r.random.Float64()*c.side
	case 3:
		w.HiddenFrom = r.random.Uint64()
	case 4:
		w.HiddenFrom, w.Team = 0, uint8(r.random.IntN(MaxTeam+1))
	case 5:
		w.LookType = uint32(r.random.IntN(3)) << 30
		w.Look = bytes.Repeat([]byte{byte(r.random.IntN(256))}, r.random.IntN(1+1<<r.random.IntN(9)))
	case 6:
		w.speed = float64(r.random.IntN(3)) * r.random.Float64()
	case 7:
		w.Pitch = QuantiseAngle(r.random.NormFloat64() / 10)
	case 8:
		w.y = math.Ldexp(r.random.NormFloat64(), r.random.IntN(40)-10)
	case 9:
		w.Vel[1] = QuantiseVelocity(math.Ldexp(r.random.NormFloat64(), r.random.IntN(30)-10), quantum, 0)
	case 10:
		w.y, w.Vel[1] = 0, 0
	case 11:
		w.LastInput = r.random.Uint32() >> r.random.IntN(32)
		c.tick += uint64(r.random.IntN(3)) // frames were lost between nodes
	}
}

type serverSide struct{ *run }

func (s serverSide) Acked(note uint32)     { s.encoder.Acked(note) }
func (serverSide) Unreliable([]byte) error { return nil }
func (serverSide) Message([]byte)          {}

type clientSide struct{ *run }

func (clientSide) Acked(uint32)          {}
func (c clientSide) Message(view []byte) { c.decoder.Reset(uint32(view[0])) }

func (c clientSide) Unreliable(body []byte) error {
	s, err := c.decoder.Decode(body)
	if s == nil {
		return err
	}
	c.decoded++
	if err := c.check(s, isPartial(body)); err != nil {
		c.t.Fatalf("tick %d: %v", s.Tick, err)
	}
	return nil
}

func (r *run) check(s *Snapshot, partial bool) error {
	f := r.frames[s.Tick]
	own := f.Find(self)
	if s.LastInput != own.LastInput || s.Late != (s.Tick < r.newest) {
		return fmt.Errorf("last input %d, want %d; late %v after tick %d", s.LastInput, own.LastInput, s.Late, r.newest)
	}
	if s.Late {
		return nil
	}
	r.newest = s.Tick
	distance := func(e *Entity) float64 {
		return math.Hypot(float64(e.Pos[0]-own.Pos[0]), float64(e.Pos[2]-own.Pos[2])) * quantum
	}
	hidden := func(e *Entity) bool { return e != own && e.HiddenFrom&(1<<own.Team) != 0 }
	for i, state := range s.Entities {
		switch e := f.Find(state.ID); {
		case i > 0 && state.ID <= s.Entities[i-1].ID:
			return fmt.Errorf("entities are out of order: %v", ids(s))
		case !matches(state, r.frames[state.Tick].Find(state.ID)):
			return fmt.Errorf("decoded %+v, want %+v", state, r.frames[state.Tick].Find(state.ID))
		case e == nil || hidden(e) || r.Radius > 0 && distance(e) > r.Radius*1.1001:
			return fmt.Errorf("entity %d is shown, but is %+v", state.ID, e)
		case state.Tick < r.shownAt[state.ID]:
			return fmt.Errorf("entity %d went back from tick %d to %d", state.ID, r.shownAt[state.ID], state.Tick)
		}
		r.shownAt[state.ID] = state.Tick
	}
	for i := range f.Entities {
		e := &f.Entities[i]
		due := e == own || !partial && !hidden(e) && (r.Radius == 0 || distance(e) < r.Radius*0.9999)
		if due && r.shownAt[e.ID] != s.Tick {
			return fmt.Errorf("entity %d is missing or stale", e.ID)
		}
	}
	return nil
}
