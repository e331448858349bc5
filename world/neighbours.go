package world

import (
	"cmp"
	"iter"
	"slices"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/grid"
)

// neighbours indexes the entities, at most once a tick and only if someone asks.
type neighbours struct {
	grid    grid.Grid
	built   bool
	indexed []*Entity
	// loose are those that appeared or jumped since the index was built.
	loose      []*Entity
	candidates []int32
}

func (n *neighbours) loosen(e *Entity) {
	if n.built && !e.loose {
		e.loose = true
		n.loose = append(n.loose, e)
	}
}

func (n *neighbours) expire() {
	for _, e := range n.loose {
		e.loose = false
	}
	clear(n.loose)
	clear(n.indexed)
	n.built, n.loose, n.indexed = false, n.loose[:0], n.indexed[:0]
}

// Near yields the entities within a radius of a point, by id. One that has moved more than 8
// units in this tick without Teleport may be missed.
func (w *World) Near(point geom.Vec3, radius float64) iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		var few [32]*Entity
		for _, e := range w.appendNear(few[:0], point, radius) {
			if e.present() && !yield(e) {
				return
			}
		}
	}
}

func (w *World) appendNear(found []*Entity, point geom.Vec3, radius float64) []*Entity {
	if !point.IsFinite() || !(radius >= 0) {
		return found
	}
	n := &w.neighbours
	if !n.built {
		for _, e := range w.entities {
			if e.Pos.IsFinite() {
				n.indexed = append(n.indexed, e)
			}
		}
		n.grid.Build(len(n.indexed), func(i int) (x, z float64) { return n.indexed[i].Pos.X, n.indexed[i].Pos.Z }, neighbourCell)
		n.built = true
	}
	n.candidates = n.grid.Near(n.candidates[:0], point.X, point.Z, radius+neighbourCell)
	for _, i := range n.candidates {
		if e := n.indexed[i]; !e.loose && e.Pos.Dist(point) <= radius {
			found = append(found, e)
		}
	}
	for _, e := range n.loose {
		if e.Pos.Dist(point) <= radius {
			found = append(found, e)
		}
	}
	slices.SortFunc(found, func(a, b *Entity) int { return cmp.Compare(a.id, b.id) })
	return found
}
