package shard

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/waystone-engine/waystone/internal/stats"
)

// clock says when a shard's ticks are due. Each is computed from a whole second, not from the tick
// before, so there is no drift, and all shards of one rate wake the node together.
type clock struct {
	rate   int64
	second time.Time
	slot   int64 // of the next tick, within that second
}

func newClock(rate uint32, now time.Time) clock {
	c := clock{rate: int64(rate)}
	c.skipTo(now)
	return c
}

// skipTo makes the next tick the first one after now.
func (c *clock) skipTo(now time.Time) {
	into := time.Duration(now.Nanosecond())
	c.second, c.slot = now.Add(-into), int64(into)*c.rate/int64(time.Second)+1
}

func (c *clock) period() time.Duration { return time.Second / time.Duration(c.rate) }

func (c *clock) next() time.Time {
	return c.second.Add(time.Duration((c.slot*int64(time.Second) + c.rate - 1) / c.rate))
}

// take reports whether to run one tick now, and how many it gave up because they were too late.
func (c *clock) take(now time.Time) (due bool, skipped int) {
	late := now.Sub(c.next())
	if late < 0 {
		return false, 0
	}
	if behind := int(late / c.period()); behind > maxCatchUp {
		c.skipTo(now)
		return true, behind
	}
	if c.slot++; c.slot > c.rate {
		c.second, c.slot = c.second.Add(time.Second), c.slot-c.rate
	}
	return true, 0
}

// timings holds how long the last ticks took.
type timings struct {
	histogram prometheus.Observer
	counter   prometheus.Counter
	recent    [tickSamples]time.Duration
	count     int
	overruns  uint64
	skipped   int
}

func newTimings(figures *stats.Node, scene string) timings {
	return timings{histogram: figures.Ticks.WithLabelValues(scene), counter: figures.Overruns.WithLabelValues(scene)}
}

func (t *timings) add(took, period time.Duration, skipped int) {
	t.recent[t.count%tickSamples] = took
	t.count++
	t.histogram.Observe(took.Seconds())
	if t.skipped += skipped; took > period {
		skipped++
	}
	if skipped > 0 {
		t.overruns += uint64(skipped)
		t.counter.Add(float64(skipped))
	}
}

func (t *timings) takeSkipped() (skipped int) {
	skipped, t.skipped = t.skipped, 0
	return skipped
}

func (t *timings) p99() time.Duration {
	all := t.recent
	sorted := all[:max(min(t.count, tickSamples), 1)]
	slices.Sort(sorted)
	return sorted[len(sorted)*99/100]
}
