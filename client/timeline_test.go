package client

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/internal/snapshot"
)

var epoch = time.Unix(1e9, 0)

// atTick is when a tick's snapshot arrives on a perfect link, at 30 Hz.
func atTick(tick float64) time.Time {
	return epoch.Add(time.Duration(tick * float64(time.Second) / 30))
}

// filmed returns a timeline with a delay of 3 ticks and a quantum of 1, fed the ticks up to last.
func filmed(last uint64, states func(tick uint64) []snapshot.State) *timeline {
	t := &timeline{view: View{TickRate: 30}, quantum: 1, clock: newClock(30, defaultDelay)}
	for tick := range last + 1 {
		if s := states(tick); s != nil {
			t.add(atTick(float64(tick)), &snapshot.Snapshot{Tick: tick, Entities: s}, maxBuffered)
		}
	}
	return t
}

// walker is entity 1 going along X at 10 units a tick.
func walker(tick uint64) snapshot.State {
	return snapshot.State{ID: 1, Tick: tick, Pos: [3]int32{10 * int32(tick)}, Vel: [3]int32{10 * snapshot.VelocityScale}}
}

func near(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > 0.01 {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestPictureBridgesLostSnapshots(t *testing.T) {
	line := filmed(20, func(tick uint64) []snapshot.State {
		if tick == 17 || tick == 18 {
			return nil
		}
		return []snapshot.State{walker(tick)}
	})
	p := line.picture(atTick(20.5))
	near(t, "tick", p.Tick, 17.5)
	near(t, "position", p.Entities[0].Pos.X, 175)
	near(t, "speed", p.Entities[0].Vel.X, 300)
	if len(line.stops) > 5 {
		t.Errorf("%d snapshots are kept for a delay of 3", len(line.stops))
	}
}

func TestPictureHoldsWhenSnapshotsStop(t *testing.T) {
	line := filmed(20, func(tick uint64) []snapshot.State { return []snapshot.State{walker(tick)} })
	p := line.picture(atTick(200))
	near(t, "tick", p.Tick, 20)
	near(t, "position", p.Entities[0].Pos.X, 200)
}

func TestPictureDoesNotSlideAcrossATeleport(t *testing.T) {
	line := filmed(20, func(tick uint64) []snapshot.State {
		s := walker(tick)
		if tick >= 18 {
			s.Pos[0], s.Teleports = 9000, 1
		}
		return []snapshot.State{s}
	})
	var eye onlooker
	for _, want := range []struct {
		now, x     float64
		teleported bool
	}{{20.9, 170, false}, {21.1, 9000, true}, {21.2, 9000, false}} {
		p := line.picture(atTick(want.now))
		eye.compare(p)
		if e := p.Entities[0]; e.Pos.X != want.x || e.Teleported != want.teleported {
			t.Errorf("got %+v, want %+v", e, want)
		}
	}
}

func TestAnglesTurnTheShortWay(t *testing.T) {
	line := filmed(20, func(tick uint64) []snapshot.State {
		s := walker(tick)
		if s.Yaw = snapshot.QuantiseAngle(3); tick >= 18 {
			s.Yaw = snapshot.QuantiseAngle(-3)
		}
		return []snapshot.State{s}
	})
	near(t, "yaw", line.picture(atTick(20.75)).Entities[0].Yaw, -3-(math.Pi-3)/2)
}

func TestEntityThatIsSentSeldomMovesByItsOwnTicks(t *testing.T) {
	every := func(n uint64) func(uint64) []snapshot.State {
		return func(tick uint64) []snapshot.State { return []snapshot.State{walker(tick / n * n)} }
	}
	near(t, "between two states", filmed(20, every(5)).picture(atTick(20)).Entities[0].Pos.X, 170)
	near(t, "just past the last", filmed(19, every(5)).picture(atTick(19)).Entities[0].Pos.X, 160)
	near(t, "long past the last", filmed(90, every(100)).picture(atTick(90)).Entities[0].Pos.X, 75)
}

func TestLeavingIsToldFromStandingStill(t *testing.T) {
	var eye onlooker
	see := func(shard string, ids ...uint32) (entered, left []uint32) {
		p := &Picture{View: View{Shard: shard}}
		for _, id := range ids {
			p.Entities = append(p.Entities, Entity{ID: id})
		}
		eye.compare(p)
		for _, e := range p.Entities {
			if e.Entered {
				entered = append(entered, e.ID)
			}
		}
		return entered, p.Left
	}
	see("wilds/1", 1, 2, 3, 5)
	if entered, left := see("wilds/1", 2, 4); !slices.Equal(entered, []uint32{4}) || !slices.Equal(left, []uint32{1, 3, 5}) {
		t.Errorf("in one shard, %v entered and %v left", entered, left)
	}
	if entered, left := see("arena/1", 2); !slices.Equal(entered, []uint32{2}) || !slices.Equal(left, []uint32{2, 4}) {
		t.Errorf("in another shard, %v entered and %v left", entered, left)
	}
}

func TestClockNeverRunsBackwardsOrPastTheNewestTick(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c, now := newClock(30, defaultDelay), epoch
		c.observe(now, 100)
		newest, shown := uint64(100), 0.0
		for range 100 {
			now = now.Add(time.Duration(rapid.IntRange(0, 600).Draw(t, "ms")) * time.Millisecond)
			tick := newest + rapid.Uint64Range(0, 20).Draw(t, "ticks") - 5
			c.observe(now, tick)
			newest = max(newest, tick)
			next := c.at(now.Add(time.Duration(rapid.IntRange(-50, 50).Draw(t, "skew")) * time.Millisecond))
			if next < shown || next > float64(newest) {
				t.Fatalf("went from %v to %v, with %d the newest", shown, next, newest)
			}
			shown = next
		}
	})
}

func TestClockIsSmoothUnderJitterDriftAndAChangeOfPath(t *testing.T) {
	c := newClock(30, defaultDelay)
	arrival := func(tick uint64) float64 {
		at := float64(tick)*1.001 + float64(tick*7%10)/10
		if tick > 1500 {
			at++
		}
		return at
	}
	c.observe(atTick(arrival(0)), 0)
	next, before := uint64(1), 0.0
	for now := 0.5; now < 3000; now += 0.5 {
		for ; arrival(next) <= now; next++ {
			c.observe(atTick(arrival(next)), next)
		}
		shown := c.at(atTick(now))
		if step := shown - before; now > 10 && math.Abs(step-0.5) > 0.051 {
			t.Fatalf("at %v, half a tick moved the clock by %v", now, step)
		}
		before = shown
	}
	if behind := float64(next-1) - before; behind < 1.5 || behind > 3.5 {
		t.Errorf("the clock ends %v ticks behind the newest snapshot", behind)
	}
}

func TestClockRegainsItsDelayAfterTheShardPauses(t *testing.T) {
	c := newClock(30, defaultDelay)
	for tick := range uint64(200) {
		paused := 60 * float64(tick/100)
		c.observe(atTick(float64(tick)+paused), tick)
	}
	near(t, "tick", c.at(atTick(259)), 196)
}
