package snapshot

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"
	"weak"
)

func wantIDs(t *testing.T, s *Snapshot, want ...uint32) {
	t.Helper()
	if !slices.Equal(ids(s), want) {
		t.Fatalf("tick %d shows %v, want %v", s.Tick, ids(s), want)
	}
}

func TestLeavingViewIsToldApartFromStandingStill(t *testing.T) {
	p := newPipe(1, 10, 1)
	wantIDs(t, p.send(t, frameOf(1, at(1, 0), at(2, 500), at(3, 900))), 1, 2, 3)
	s := p.send(t, frameOf(2, at(1, 0), at(2, 500), at(3, 2000)))
	wantIDs(t, s, 1, 2)
	if s.Entities[1].Tick != 2 {
		t.Errorf("the one who stands still is known as of tick %d, want 2", s.Entities[1].Tick)
	}
}

func TestTheEdgeOfViewHasHysteresis(t *testing.T) {
	p := newPipe(1, 10, 3)
	for tick, step := range []struct {
		x     int32
		shown bool
	}{{1050, false}, {1001, false}, {1000, true}, {1050, true}, {1100, true}, {1101, false}, {1050, false}, {999, true}} {
		s := p.send(t, frameOf(uint64(tick), at(1, 0), at(2, step.x)))
		if shown := len(s.Entities) == 2; shown != step.shown {
			t.Fatalf("tick %d, at %d: shown is %v", tick, step.x, shown)
		}
	}
}

func TestEntitiesAtRestOrOnCourseCostNothing(t *testing.T) {
	p := newPipe(1, 0, 2)
	for tick := range int32(40) {
		f := frameOf(uint64(tick))
		for id := range int32(500) {
			f.Entities = append(f.Entities, Entity{
				ID: uint32(id + 1), Pos: [3]int32{id + id%5*tick, 0, 0}, Vel: [3]int32{id % 5 * VelocityScale, 0, 0},
			})
		}
		if s := p.send(t, f); tick == 39 && (len(s.Entities) != 500 || len(p.body) > 8) {
			t.Errorf("%d entities took %d bytes", len(s.Entities), len(p.body))
		}
	}
}

func TestArenaSnapshotsAreSmall(t *testing.T) {
	frames := newCrowd(1, 50, 60).frames(900)
	for lag, limit := range map[int]int{1: 36, 2: 48, 5: 80} {
		p, total := newPipe(1, 0, lag), 0
		for i, f := range frames {
			if p.send(t, f); i >= 30 {
				total += len(p.body)
			}
		}
		if mean := total / (len(frames) - 30); mean > limit {
			t.Errorf("with a baseline %d ticks old: %d bytes a body, want at most %d", lag, mean, limit)
		}
	}
}

func TestAHiddenEntityLeavesNoTraceInTheBytes(t *testing.T) {
	with, without := newSender(1, 0, 2), newSender(1, 0, 2)
	c := newCrowd(1, 20, 60)
	c.walkers[0].Team, c.walkers[7].HiddenFrom = 63, 1<<63
	for _, f := range c.frames(50) {
		censored := frameOf(f.Tick, slices.Delete(slices.Clone(f.Entities), 7, 8)...)
		if !bytes.Equal(with.encode(f), without.encode(censored)) {
			t.Fatalf("tick %d: %x with the hidden one, %x without", f.Tick, with.body, without.body)
		}
	}
}

func TestHidingTakesEffectAtOnceWithNoBudget(t *testing.T) {
	for _, room := range []int{fullRoom, 40} { // the second cannot even list those who leave
		c, p := newCrowd(1, 200, 60), newPipe(1, 0, 1)
		for _, f := range c.frames(30) {
			p.send(t, f)
		}
		for i := range c.walkers {
			c.walkers[i].HiddenFrom = 1
		}
		p.room, p.allowance = room, 0
		wantIDs(t, p.send(t, c.step()), 1)
	}
}

// longestWaits returns, for each entity, the most ticks for which the client had no news of it. It
// fails if one that was shown vanishes.
func longestWaits(t *testing.T, p *pipe, c *crowd, ticks int) (waits []uint64, meanBytes int) {
	t.Helper()
	waits = make([]uint64, len(c.walkers))
	heard := make([]uint64, len(c.walkers))
	shown, total := 0, 0
	for range ticks {
		s := p.send(t, c.step())
		if len(s.Entities) < shown {
			t.Fatalf("tick %d shows %d entities, after %d", s.Tick, len(s.Entities), shown)
		}
		shown, total = len(s.Entities), total+len(p.body)
		for _, e := range s.Entities {
			heard[e.ID-1] = e.Tick
		}
		for i := range waits {
			waits[i] = max(waits[i], s.Tick-heard[i])
		}
	}
	return waits, total / ticks
}

func TestNoEntityStarves(t *testing.T) {
	for name, c := range map[string]struct {
		walkers, largeEvery, allowance, lag int
		longest                             uint64
		meanBytes                           int
	}{
		"a thousand in view":             {1000, 1001, 600, 4, 120, 600},
		"a thousand with large looks":    {1000, 1, fullRoom, 4, 600, fullRoom},
		"looks larger than the budget":   {40, 10, 100, 3, 40, 160},
		"no budget at all":               {5, 6, 0, 2, 200, 16},
		"a round trip of a whole second": {1000, 1001, fullRoom, 30, 120, fullRoom},
	} {
		t.Run(name, func(t *testing.T) {
			world, p := newCrowd(1, c.walkers, 60), newPipe(1, 0, c.lag)
			for i := c.largeEvery - 1; i < c.walkers; i += c.largeEvery {
				world.walkers[i].Look = make([]byte, MaxLook)
			}
			p.allowance = c.allowance
			waits, meanBytes := longestWaits(t, p, world, 900)
			if waits[0] != 0 || slices.Max(waits) > c.longest || meanBytes > c.meanBytes {
				t.Errorf("the player waited %d ticks and another %d, at %d bytes a body", waits[0], slices.Max(waits), meanBytes)
			}
		})
	}
}

func TestNearEntitiesAreSentMoreOften(t *testing.T) {
	p := newPipe(1, 0, 2)
	p.allowance = 60
	sent := map[uint32]int{}
	for tick := range 600 {
		f := frameOf(uint64(tick))
		for id := range uint32(100) {
			f.Entities = append(f.Entities, Entity{ID: id + 1, Pos: [3]int32{int32(100 * id)}, Yaw: uint16(tick * 701 % AngleSteps)})
		}
		for _, e := range p.send(t, f).Entities {
			if e.Tick == f.Tick {
				sent[e.ID]++
			}
		}
	}
	if sent[100] == 0 || sent[2] < 4*sent[100] {
		t.Errorf("the nearest was sent %d times and the farthest %d", sent[2], sent[100])
	}
}

func TestOnlyTheNearestAreShownPastTheLimit(t *testing.T) {
	const count = MaxVisible + 500
	p := newPipe(count, 0, 1)
	var s *Snapshot
	for tick := range uint64(60) {
		f := frameOf(tick)
		for id := range uint32(count) {
			f.Entities = append(f.Entities, at(id+1, int32(id)))
		}
		s = p.send(t, f)
	}
	if len(s.Entities) != MaxVisible || s.Entities[0].ID != 501 {
		t.Errorf("%d are shown, from entity %d", len(s.Entities), s.Entities[0].ID)
	}
}

func TestTheWidestJumpsAreExact(t *testing.T) {
	p := newPipe(0, 0, 1)
	for tick, sign := range []int32{1, -1, 1, 1, -1, 0} {
		e := Entity{Pos: [3]int32{sign * MaxPosition, -sign * MaxPosition, 0}, Vel: [3]int32{sign * MaxVelocity, sign * MaxVelocity, 0}}
		last := e
		last.ID, last.Teleports = math.MaxUint32, uint8(-tick)
		wantIDs(t, p.send(t, frameOf(uint64(tick*maxDistance), e, last)), 0, math.MaxUint32)
	}
}

func TestCosmeticsReachTheirAudienceIfThereIsRoom(t *testing.T) {
	f := frameOf(1, at(1, 0), at(2, 5000))
	f.Cosmetics = []Cosmetic{
		{Type: 1}, {Type: 2, To: 1}, {Type: 3, To: 2}, {Type: 4, Pos: [3]int32{30, 999, 40}, Radius: 50},
		{Type: 5, Pos: [3]int32{30, 0, 41}, Radius: 50}, {Type: 6, Payload: make([]byte, MaxCosmetic)}, {Type: 7, Payload: []byte("hi")},
	}
	p := newPipe(1, 0, 1)
	p.allowance = 100
	var types []uint32
	s := p.send(t, f)
	for _, c := range s.Cosmetics {
		types = append(types, c.Type)
	}
	if !slices.Equal(types, []uint32{1, 2, 4, 7}) || string(s.Cosmetics[3].Payload) != "hi" {
		t.Errorf("got %+v", s.Cosmetics)
	}
}

func TestNothingIsEncodedWithoutANewFrameThePlayerAndRoom(t *testing.T) {
	var e Encoder
	refuses := func(why string, f *Frame, room int) {
		t.Helper()
		if body, note := e.Encode([]byte{9}, f, room, room); len(body) != 1 || note != 0 {
			t.Errorf("%s: got %x with note %d", why, body, note)
		}
	}
	refuses("no view", frameOf(5, at(0, 0)), fullRoom)
	e.Reset(1, 1, nil)
	refuses("no player", frameOf(5, at(2, 0)), fullRoom)
	refuses("no room", frameOf(5, at(1, 0)), 4)
	if _, note := e.Encode(nil, frameOf(5, at(1, 0)), fullRoom, 0); note == 0 {
		t.Error("a frame that was refused for room was refused again")
	}
	refuses("the same tick", frameOf(5, at(1, 0)), fullRoom)
	refuses("an older tick", frameOf(4, at(1, 0)), fullRoom)
}

func TestANewViewForgetsBaselinesAndTheirNotes(t *testing.T) {
	var e Encoder
	var d Decoder
	e.Reset(1, 1, scene(0))
	d.Reset(1)
	_, old := e.Encode(nil, frameOf(100, at(1, 0)), fullRoom, fullRoom)
	e.Reset(2, 1, scene(0))
	e.Encode(nil, frameOf(7, at(1, 0)), fullRoom, fullRoom)
	e.Acked(old)
	body, _ := e.Encode(nil, frameOf(8, at(1, 0)), fullRoom, fullRoom)
	if s, err := d.Decode(body); s != nil || err != nil {
		t.Errorf("a snapshot of an unknown view gave %v, %v", s, err)
	}
	d.Reset(2)
	if s, err := d.Decode(body); err != nil || s.Tick != 8 {
		t.Errorf("got %v, %v", s, err)
	}
}

func TestASnapshotWithoutItsBaselineIsAnError(t *testing.T) {
	s := newSender(1, 0, 1)
	s.encode(frameOf(1, at(1, 0)))
	var d Decoder
	d.Reset(1)
	if _, err := d.Decode(s.encode(frameOf(2, at(1, 0)))); !errors.Is(err, ErrNoBaseline) {
		t.Errorf("got %v", err)
	}
}

func TestASlowLinkStillGetsBaselines(t *testing.T) {
	p := newPipe(1, 0, 25)
	for i, f := range newCrowd(1, 20, 60).frames(400) {
		if p.send(t, f); i > 60 && (distanceOf(p.body) == 0 || distanceOf(p.body) > 35) {
			t.Fatalf("tick %d has a baseline at distance %d", f.Tick, distanceOf(p.body))
		}
	}
}

func TestViewersWhoShareAFrameGetWhatEachWouldAlone(t *testing.T) {
	frames := newCrowd(1, 50, 60).frames(100)
	var viewers sync.WaitGroup
	for id := range uint32(8) {
		viewers.Go(func() {
			lag := int(1 + id%3)
			shared, alone := newSender(id+1, 0, lag), newSender(id+1, 1000, lag)
			for _, f := range frames {
				if !bytes.Equal(shared.encode(f), alone.encode(f)) {
					t.Errorf("viewer %d, tick %d: %x shared, %x alone", id, f.Tick, shared.body, alone.body)
					return
				}
			}
		})
	}
	viewers.Wait()
	if bodies := len(frames[99].shared); bodies != 3 {
		t.Errorf("viewers at three distances made %d shared bodies", bodies)
	}
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return int(m.HeapAlloc)
}

func TestAnEncodersMemoryIsBounded(t *testing.T) {
	for name, c := range map[string]struct {
		walkers, lag, limit int
		side, radius        float64
	}{
		"arena":                      {50, 5, 2 << 10, 60, 0},
		"crowd":                      {1000, 5, 8 << 10, 320, 40},
		"crowd with no acks":         {1000, 1000, 48 << 10, 320, 40},
		"a thousand in view":         {1000, 5, 512 << 10, 60, 0},
		"a thousand in view, no ack": {1000, 1000, 512 << 10, 60, 0},
	} {
		t.Run(name, func(t *testing.T) {
			frames := newCrowd(1, c.walkers, c.side).frames(100)
			encoders := make([]*Encoder, 8)
			for i := range encoders {
				s := newSender(uint32(i+1), c.radius, c.lag)
				for _, f := range frames {
					s.encode(f)
				}
				encoders[i] = new(s.Encoder)
			}
			with := liveHeap()
			clear(encoders)
			each := (with - liveHeap()) / len(encoders)
			runtime.KeepAlive(frames)
			runtime.KeepAlive(encoders)
			if t.Logf("%d bytes", each); each > c.limit {
				t.Errorf("an encoder holds %d bytes, want at most %d", each, c.limit)
			}
		})
	}
}

func TestOldFramesAreLetGo(t *testing.T) {
	for _, lag := range []int{3, 1000} {
		c, s := newCrowd(1, 300, 60), newSender(1, 0, lag)
		s.allowance = 60 // most entities are held over for a long time
		var frames []weak.Pointer[Entity]
		for range 200 {
			f := c.step()
			s.encode(f)
			frames = append(frames, weak.Make(&f.Entities[0]))
		}
		runtime.GC()
		pinned := slices.DeleteFunc(frames, func(p weak.Pointer[Entity]) bool { return p.Value() == nil })
		if len(pinned) > min(lag+1, maxTables) {
			t.Errorf("with acks after %d ticks, %d frames are pinned", lag, len(pinned))
		}
		runtime.KeepAlive(s)
	}
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	if poolsLeak() {
		t.Skip("the race detector makes pools drop what they hold")
	}
	for name, c := range map[string]struct {
		walkers, allowance int
		side, radius       float64
	}{"arena": {50, fullRoom, 60, 0}, "crowd": {1000, fullRoom, 320, 40}, "tight": {100, 80, 60, 0}} {
		frames := newCrowd(1, c.walkers, c.side).frames(400)
		first, p := newSender(2, c.radius, 3), newPipe(1, c.radius, 3)
		p.allowance = c.allowance
		for i, f := range frames {
			first.encode(f) // pays for what a frame's viewers share
			if i < 200 {
				p.send(t, f)
			}
		}
		next := 200
		if allocations := testing.AllocsPerRun(190, func() {
			if _, err := p.client.Decode(p.encode(frames[next])); err != nil {
				t.Fatal(err)
			}
			next++
		}); allocations != 0 {
			t.Errorf("%s: %v allocations a snapshot", name, allocations)
		}
	}
}

func poolsLeak() bool {
	var pool sync.Pool
	for range 100 {
		if pool.Put(&pool); pool.Get() == nil {
			return true
		}
	}
	return false
}
