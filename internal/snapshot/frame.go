package snapshot

import (
	"sync"

	"github.com/waystone-engine/waystone/internal/grid"
)

// Frame is what a shard publishes after a tick.
//
// Fill in a new one, with slices of its own, and never change or reuse it once it is published:
// encoders keep recent frames as their baselines. Any number of goroutines may then use it, and
// they share the work that is the same for all of them.
type Frame struct {
	Node             string
	Epoch, Run, Tick uint64
	Entities         []Entity // sorted by ID, each ID once
	Cosmetics        []Cosmetic

	hiddenOnce sync.Once
	hidden     uint64

	indexOnce sync.Once
	index     grid.Grid

	wireOnce sync.Once
	wire     []byte

	sharedMu sync.Mutex
	shared   []sharedBody
}

// sharedBody is the encoding of a whole frame against the whole of an earlier one. It names that
// one by number, since a pointer would chain every frame to all before it.
type sharedBody struct {
	epoch    uint64
	distance uint64
	body     []byte // nil if it is longer than MaxBody
}

// Find returns the entity with that ID, or nil.
func (f *Frame) Find(id uint32) *Entity {
	if i := f.search(id); i >= 0 {
		return &f.Entities[i]
	}
	return nil
}

func (f *Frame) search(id uint32) int {
	low, high := 0, len(f.Entities)
	for low < high {
		if middle := (low + high) / 2; f.Entities[middle].ID < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	if low == len(f.Entities) || f.Entities[low].ID != id {
		return -1
	}
	return low
}

// hidesFrom says whether any entity is hidden from the team.
func (f *Frame) hidesFrom(team uint8) bool {
	f.hiddenOnce.Do(func() {
		for i := range f.Entities {
			f.hidden |= f.Entities[i].HiddenFrom
		}
	})
	return f.hidden>>(team&MaxTeam)&1 != 0
}

// near appends the indexes of the entities within radius quanta. The first caller's radius sizes
// the cells; all viewers of a shard have the same one.
func (f *Frame) near(dst []int32, pos [3]int32, radius float64) []int32 {
	f.indexOnce.Do(func() {
		f.index.Build(len(f.Entities), func(i int) (x, z float64) {
			return float64(f.Entities[i].Pos[0]), float64(f.Entities[i].Pos[2])
		}, radius/2)
	})
	return f.index.Near(dst, float64(pos[0]), float64(pos[2]), radius)
}

// wholeBody returns the entity part of a complete snapshot for viewers who see all of f and saw
// all of base, which may be empty. It is nil if no packet could hold it.
func (f *Frame) wholeBody(base *table) []byte {
	var key sharedBody
	if base.frame != nil {
		key = sharedBody{epoch: base.frame.Epoch, distance: f.Tick - base.frame.Tick}
	}
	f.sharedMu.Lock()
	defer f.sharedMu.Unlock()
	for i := range f.shared {
		if s := &f.shared[i]; s.distance == key.distance && s.epoch == key.epoch {
			return s.body
		}
	}
	d := newDraft(f)
	defer d.release()
	d.seeAll()
	d.pair(base)
	if d.writeComplete(MaxBody) {
		key.body = append(key.body, d.out.finish()...)
	}
	if len(f.shared) <= maxDistance {
		f.shared = append(f.shared, key)
	}
	return key.body
}
