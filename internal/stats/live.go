package stats

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Peak is the highest value seen since it was last taken.
type Peak struct{ value atomic.Int64 }

// Observe raises the peak to a value.
func (p *Peak) Observe(value int) {
	for old := p.value.Load(); int64(value) > old; old = p.value.Load() {
		if p.value.CompareAndSwap(old, int64(value)) {
			return
		}
	}
}

// Take returns the peak and starts again from zero.
func (p *Peak) Take() int { return int(p.value.Swap(0)) }

// Dirty counts the waypoint pages that wait for a confirmation. It holds only characters that have some.
type Dirty struct {
	mu         sync.Mutex
	characters map[string]dirtyPages
}

type dirtyPages struct {
	count int
	since time.Time
}

// Set records how many dirty pages a character has, and since when.
func (d *Dirty) Set(character string, pages int, since time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if pages == 0 {
		delete(d.characters, character)
		return
	}
	if d.characters == nil {
		d.characters = map[string]dirtyPages{}
	}
	d.characters[character] = dirtyPages{pages, since}
}

// Total returns the number of dirty pages, and the age of the oldest.
func (d *Dirty) Total(now time.Time) (pages int, oldest time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.characters {
		pages += c.count
		oldest = max(oldest, now.Sub(c.since))
	}
	return pages, oldest
}

// Shard is what a shard reports of itself each second.
type Shard struct {
	Scene, Instance   string
	Epoch, Tick       uint64
	Players, Entities int
	// TickP99 is over the last few seconds.
	TickP99 time.Duration
	// Overruns counts the ticks that this owner could not run on time.
	Overruns uint64
}

// Shards holds the last report of each shard that runs on the node.
type Shards struct {
	mu      sync.Mutex
	reports map[string]Shard
}

// Report replaces a shard's figures.
func (s *Shards) Report(report Shard) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reports == nil {
		s.reports = map[string]Shard{}
	}
	s.reports[report.Scene+"/"+report.Instance] = report
}

// Forget removes the figures that one epoch of a shard reported.
func (s *Shards) Forget(scene, instance string, epoch uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name := scene + "/" + instance; s.reports[name].Epoch == epoch {
		delete(s.reports, name)
	}
}

// All returns the reports, sorted by shard.
func (s *Shards) All() []Shard {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.reports), func(a, b Shard) int {
		return strings.Compare(a.Scene+"/"+a.Instance, b.Scene+"/"+b.Instance)
	})
}
