package world

import (
	"iter"
	"math"

	"github.com/waystone-engine/waystone/geom"
)

// View is a read-only picture of the entities that can be hit, at one moment. It is valid only
// until the handler returns. The zero View holds nothing.
type View struct {
	world  *World
	tick   float64
	bodies []body
	// viewer is never hit.
	viewer EntityID
}

// Hit is where a ray or a sphere met an entity.
type Hit struct {
	// ID is the entity, which may have left since.
	ID EntityID
	// Shape is the index of the shape, among those given to SetShapes.
	Shape    int
	Point    geom.Vec3
	Distance float64
}

// Latest returns a view of the world as it was at the end of the last tick, for shots that are not
// a player's. It leaves out one entity, usually the shooter, or none for 0.
func (w *World) Latest(without EntityID) View { return w.view(math.Inf(1), without) }

func (w *World) view(tick float64, viewer EntityID) View {
	tick = w.history.clamp(tick)
	return View{world: w, tick: tick, bodies: w.history.at(tick), viewer: viewer}
}

// Tick is the fractional tick that the view shows.
func (v View) Tick() float64 { return v.tick }

// Pos returns where an entity with hit shapes was.
func (v View) Pos(id EntityID) (geom.Vec3, bool) {
	for i := range v.bodies {
		if v.bodies[i].id == id {
			return v.bodies[i].pos, true
		}
	}
	return geom.Vec3{}, false
}

// Raycast returns the first entity that a ray meets within a range, unless a wall comes first. In
// a claim, the ray passes through the claiming player.
func (v View) Raycast(origin, direction geom.Vec3, within float64) (first Hit, ok bool) {
	if direction = direction.Unit(); direction == (geom.Vec3{}) || !origin.IsFinite() {
		return Hit{}, false
	}
	for i := range v.bodies {
		b := &v.bodies[i]
		if b.id == v.viewer {
			continue
		}
		for index, shape := range b.shapes {
			distance, hit := shape.Ray(origin.Sub(b.pos), direction)
			if hit && distance <= within && (!ok || distance < first.Distance) {
				first, ok = Hit{ID: b.id, Shape: index, Point: origin.Add(direction.Scale(distance)), Distance: distance}, true
			}
		}
	}
	if !ok || v.walled(origin, first) {
		return Hit{}, false
	}
	return first, true
}

// Sphere yields each entity that a sphere touches, with its point nearest to the centre, unless a
// wall stands between the two. In a claim, it leaves out the claiming player.
func (v View) Sphere(centre geom.Vec3, radius float64) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		for i := range v.bodies {
			b := &v.bodies[i]
			nearest := Hit{ID: b.id, Distance: math.NaN()}
			for index, shape := range b.shapes {
				point := shape.Closest(centre.Sub(b.pos)).Add(b.pos)
				if distance := point.Dist(centre); index == 0 || distance < nearest.Distance {
					nearest.Shape, nearest.Point, nearest.Distance = index, point, distance
				}
			}
			if b.id != v.viewer && nearest.Distance <= radius && !v.walled(centre, nearest) && !yield(nearest) {
				return
			}
		}
	}
}

func (v View) walled(origin geom.Vec3, hit Hit) bool {
	walls := v.world.scene.Walls
	if walls == nil || hit.Distance == 0 {
		return false
	}
	distance, met := walls(v.world.script.Host, origin, hit.Point.Sub(origin).Unit())
	return met && distance < hit.Distance
}
