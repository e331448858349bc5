package bots

import "time"

// pacer says when each bot ticks. Times are offsets from the start of the duration. The bots are
// spread evenly over a tick, and each one's n-th tick is computed from n, so no error adds up.
type pacer struct {
	due   []time.Duration // apart from beats, so that a scan reads little memory
	beats []beat
}

type beat struct {
	origin      time.Duration
	rate, ticks int64
}

func newPacer(count int, rateOf func(bot int) int64) *pacer {
	p := &pacer{due: make([]time.Duration, count), beats: make([]beat, count)}
	for i := range count {
		rate := rateOf(i)
		p.due[i] = time.Second * time.Duration(i) / time.Duration(int64(count)*rate)
		p.beats[i] = beat{origin: p.due[i], rate: rate}
	}
	return p
}

// step ticks the bots that are due in the clump of now, and returns when the next clump with work
// starts. tick returns the bot's tick rate, which changes with its scene.
func (p *pacer) step(now time.Duration, tick func(bot int) int64) (next time.Duration) {
	end := now.Truncate(clump) + clump
	next = now + time.Second
	for i := range p.due {
		if p.due[i] < end {
			p.advance(i, now, tick(i))
		}
		next = min(next, p.due[i])
	}
	return max(end, next.Truncate(clump))
}

func (p *pacer) advance(bot int, now time.Duration, rate int64) {
	b := &p.beats[bot]
	if rate != b.rate {
		*b = beat{origin: p.due[bot], rate: rate}
	}
	passed := int64(now-b.origin) * rate / int64(time.Second)
	b.ticks = max(b.ticks+1, passed-maxCatchUp+1)
	p.due[bot] = b.origin + time.Duration(b.ticks*int64(time.Second)/rate)
}
