// Package grid owns the spatial index: which points are near a place on the X-Z plane.
package grid

import (
	"math"
	"slices"
)

// Grid indexes points by square cell. The cells lie on a torus with about one cell a point, so
// memory depends on the number of points and not on how far apart they are.
//
// Call Build, then Near as often as needed, from any number of goroutines until the next Build.
// The zero value is an empty grid.
type Grid struct {
	cell   float64
	side   int     // cells along each axis: a power of two
	starts []int32 // cell c holds points[starts[c]:starts[c+1]]
	points []point
	cells  []int32 // the cell of each point, during Build
}

type point struct {
	x, z  float64
	index int32
}

// Build indexes points 0 to n-1, reusing the grid's buffers. It calls at twice for each. A cell of
// half the usual query radius works well; one that is not positive and finite is taken as 1.
func (g *Grid) Build(n int, at func(i int) (x, z float64), cell float64) {
	if !(cell > 0) || math.IsInf(cell, 1) {
		cell = 1
	}
	g.cell, g.side = cell, 1
	for g.side*g.side < n {
		g.side *= 2
	}
	g.starts = resize(g.starts, g.side*g.side+1)
	g.points = resize(g.points, n)
	g.cells = resize(g.cells, n)
	clear(g.starts)

	mask := int64(g.side - 1)
	for i := range n {
		x, z := at(i)
		g.cells[i] = int32(g.line(z)&mask*int64(g.side) + g.line(x)&mask)
		g.starts[g.cells[i]]++
	}
	for c := 1; c < len(g.starts); c++ {
		g.starts[c] += g.starts[c-1]
	}
	// Each entry is now its cell's end. Filling backwards moves it to the start.
	for i := n - 1; i >= 0; i-- {
		x, z := at(i)
		g.starts[g.cells[i]]--
		g.points[g.starts[g.cells[i]]] = point{x, z, int32(i)}
	}
}

// Near appends the index of every point within radius of (x, z), each once, in an order that
// depends only on what was built. It may add points that are outside by a rounding error. An
// infinite radius finds all; a negative one, or any NaN, finds none.
func (g *Grid) Near(dst []int32, x, z, radius float64) []int32 {
	if len(g.points) == 0 || !(radius >= 0) {
		return dst
	}
	reach := radius * (1 + slack)
	column, columns := g.span(x, reach)
	row, rows := g.span(z, reach)
	beforeWrap := min(columns, g.side-column)
	for r := range rows {
		starts := g.starts[((row+r)&(g.side-1))*g.side:]
		dst = within(dst, g.points[starts[column]:starts[column+beforeWrap]], x, z, reach)
		if beforeWrap < columns {
			dst = within(dst, g.points[starts[0]:starts[columns-beforeWrap]], x, z, reach)
		}
	}
	return dst
}

// span returns the first of the torus's lines that v ± reach touches, and how many it does.
func (g *Grid) span(v, reach float64) (first, count int) {
	low, high := g.line(v-reach), g.line(v+reach)
	return int(low & int64(g.side-1)), int(max(0, min(high-low+1, int64(g.side))))
}

// line numbers the row or column that holds v. It never decreases as v grows.
func (g *Grid) line(v float64) int64 {
	line := math.Floor(v / g.cell)
	if line > -maxLine && line < maxLine {
		return int64(line)
	}
	if line > 0 {
		return maxLine
	}
	return -maxLine
}

func within(dst []int32, points []point, x, z, reach float64) []int32 {
	limit, n := reach*reach, len(dst)
	dst = slices.Grow(dst, len(points))[:n+len(points)]
	for _, p := range points {
		// Storing every index and keeping some spares a branch that cannot be predicted.
		dst[n] = p.index
		kept := 0
		// The conversions forbid fused multiply-add, so that every processor agrees.
		if dx, dz := p.x-x, p.z-z; float64(dx*dx)+float64(dz*dz) <= limit {
			kept = 1
		}
		n += kept
	}
	return dst[:n]
}

func resize[T point | int32](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/8)
	}
	return s[:n]
}
