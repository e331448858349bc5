package client

import (
	"math"
	"time"
)

// clock maps local time to the fractional tick to draw, for one view. It follows the arrival of
// snapshots by running a little fast or slow, never runs backwards, and stops at the newest tick.
type clock struct {
	rate  float64 // ticks a second
	delay float64 // ticks

	started       bool
	since         time.Time // when the last snapshot came
	arriving      float64   // the smoothed tick that was due to arrive then
	drawing       float64   // the tick being drawn then
	speed         float64
	floor, newest float64
}

func newClock(tickRate int, delay time.Duration) clock {
	return clock{rate: float64(tickRate), delay: delay.Seconds() * float64(tickRate)}
}

// observe takes the arrival of a snapshot. One that is not the newest says nothing of the time.
func (c *clock) observe(now time.Time, snapshotTick uint64) {
	tick := float64(snapshotTick)
	if !c.started {
		c.started, c.since, c.speed = true, now, 1
		c.arriving, c.drawing, c.floor, c.newest = tick, tick-c.delay, tick, tick
		return
	}
	if tick <= c.newest {
		return
	}
	c.drawing = c.running(now)
	c.arriving += now.Sub(c.since).Seconds() * c.rate
	c.since, c.newest = now, tick

	// The network only ever adds delay, so an early snapshot says more than a late one.
	jump := clockJump.Seconds() * c.rate
	switch early := tick - c.arriving; {
	case math.Abs(early) > jump:
		c.arriving = tick
	case early > 0:
		c.arriving += early * clockGainEarly
	default:
		c.arriving += early * clockGainLate
	}

	behind := c.arriving - c.delay - c.drawing
	if behind > jump {
		c.drawing, behind = c.drawing+behind, 0
	}
	c.speed = 1 + max(-clockSlew, min(clockSlew, behind/c.rate/clockSettle.Seconds()))
}

// at returns the tick to draw, which is never less than one that it has returned before.
func (c *clock) at(now time.Time) float64 {
	c.floor = max(c.floor, c.running(now))
	return c.floor
}

func (c *clock) running(now time.Time) float64 {
	return min(c.newest, c.drawing+now.Sub(c.since).Seconds()*c.rate*c.speed)
}
