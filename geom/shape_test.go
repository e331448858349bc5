package geom_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/waystone-engine/waystone/geom"
)

func TestRaysAgreeWithWalkingAlongThem(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	point := func() geom.Vec3 {
		return geom.Vec3{X: random.Float64()*6 - 3, Y: random.Float64()*6 - 3, Z: random.Float64()*6 - 3}
	}
	hits := 0
	for i := range 900 {
		shape := []geom.Shape{geom.Sphere(point(), 1.5), geom.Capsule(point(), point(), 1), geom.Box(point(), point())}[i%3]
		origin, direction := point(), point().Unit()
		walked, touched := 0.0, false
		for ; walked < 12; walked += 0.002 {
			at := origin.Add(direction.Scale(walked))
			if touched = shape.Closest(at) == at; touched {
				break
			}
		}
		distance, hit := shape.Ray(origin, direction)
		if touched && (!hit || math.Abs(distance-walked) > 0.0021) {
			t.Fatalf("%+v from %v along %v: got %v, %v; walking met it at %v", shape, origin, direction, distance, hit, walked)
		}
		if at := origin.Add(direction.Scale(distance)); hit && shape.Closest(at).Dist(at) > 1e-9 {
			t.Fatalf("%+v from %v along %v: the hit at %v is not on the shape", shape, origin, direction, distance)
		}
		if hit {
			hits++
		}
	}
	if hits < 100 {
		t.Fatalf("only %d rays hit, which tests little", hits)
	}
}

func TestNonFiniteVectorsHaveNoDirection(t *testing.T) {
	for _, v := range []geom.Vec3{{X: math.NaN()}, {Y: math.Inf(1)}, {Z: math.Inf(-1)}} {
		if v.IsFinite() || v.Unit() != (geom.Vec3{}) {
			t.Errorf("%v: IsFinite %v, Unit %v", v, v.IsFinite(), v.Unit())
		}
	}
}

func ExampleShape_Ray() {
	body := geom.Capsule(geom.Vec3{Y: 0.5}, geom.Vec3{Y: 1.5}, 0.5)
	fmt.Println(body.Ray(geom.Vec3{X: -10, Y: 1}, geom.Vec3{X: 1}))
	// Output: 9.5 true
}
