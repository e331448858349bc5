package grid

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
)

func build(g *Grid, points [][2]float64, cell float64) {
	g.Build(len(points), func(i int) (x, z float64) { return points[i][0], points[i][1] }, cell)
}

func TestNearFindsWhatAScanFinds(t *testing.T) {
	var g Grid // reused, as callers do
	seeded.Check(t, func(t *rapid.T) {
		scale := rapid.SampledFrom([]float64{1e-3, 1, 100, 1e9, 1e100}).Draw(t, "scale")
		coordinate := rapid.Map(rapid.IntRange(-500, 500), func(v int) float64 { return float64(v) * scale / 7 })
		place := rapid.Custom(func(t *rapid.T) [2]float64 {
			return [2]float64{coordinate.Draw(t, "x"), coordinate.Draw(t, "z")}
		})
		points := rapid.SliceOfN(place, 0, 200).Draw(t, "points")
		build(&g, points, rapid.SampledFrom([]float64{1e-300, 1, scale, 20 * scale, 1e300, 0, math.NaN()}).Draw(t, "cell"))
		centre, radius := place.Draw(t, "centre"), math.Abs(coordinate.Draw(t, "radius"))

		found := g.Near(nil, centre[0], centre[1], radius)
		slices.Sort(found)
		if len(slices.Compact(slices.Clone(found))) != len(found) {
			t.Fatalf("a point was found twice: %v", found)
		}
		for i, p := range points {
			distance := math.Hypot(p[0]-centre[0], p[1]-centre[1])
			if _, in := slices.BinarySearch(found, int32(i)); in && distance > radius*1.000001 || !in && distance <= radius {
				t.Fatalf("point %d at distance %g of %g: found is %v", i, distance, radius, in)
			}
		}
	})
}

func TestExtremeQueriesEnd(t *testing.T) {
	const huge = math.MaxFloat64
	var g Grid
	if found := g.Near(nil, 0, 0, 1); len(found) != 0 {
		t.Errorf("an unbuilt grid found %v", found)
	}
	build(&g, [][2]float64{{0, 0}, {huge, -huge}, {-huge, huge}, {math.NaN(), 0}}, 1e-9)
	for _, c := range []struct {
		x, z, radius float64
		want         int
	}{{0, 0, math.Inf(1), 3}, {huge, -huge, 1, 1}, {0, 0, 1e100, 1}, {0, 0, -1, 0}, {0, 0, math.NaN(), 0}, {math.NaN(), 0, 5, 0}} {
		if found := g.Near(nil, c.x, c.z, c.radius); len(found) != c.want {
			t.Errorf("Near(%g, %g, %g) = %v, want %d points", c.x, c.z, c.radius, found, c.want)
		}
	}
}

func scatter(n int, side float64) [][2]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([][2]float64, n)
	for i := range points {
		points[i] = [2]float64{random.Float64() * side, random.Float64() * side}
	}
	return points
}

func TestRebuildingAllocatesNothing(t *testing.T) {
	var g Grid
	var found []int32
	points := scatter(1000, 320)
	if allocations := testing.AllocsPerRun(10, func() {
		build(&g, points, 20)
		found = g.Near(found[:0], 160, 160, 40)
	}); allocations != 0 {
		t.Errorf("%v allocations a build and query", allocations)
	}
}

func BenchmarkNear(b *testing.B) {
	var g Grid
	var found []int32
	points := scatter(1000, 320)
	build(&g, points, 20)
	for i := 0; b.Loop(); i++ {
		found = g.Near(found[:0], points[i%1000][0], points[i%1000][1], 40)
	}
}
