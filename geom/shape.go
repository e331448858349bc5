package geom

import "math"

// Shape is a solid that rays and spheres can hit. It is placed relative to its entity's position,
// and does not turn with the entity. Make one with Sphere, Capsule or Box.
type Shape struct {
	// From and To are the ends of a capsule's axis, or the lowest and highest corners of a box.
	From, To Vec3
	Radius   float64
	IsBox    bool
}

// Sphere returns a ball around a centre.
func Sphere(centre Vec3, radius float64) Shape { return Capsule(centre, centre, radius) }

// Capsule returns all that is within a radius of a line segment.
func Capsule(from, to Vec3, radius float64) Shape { return Shape{From: from, To: to, Radius: radius} }

// Box returns the axis-aligned box between two opposite corners.
func Box(a, b Vec3) Shape {
	return Shape{
		From:  Vec3{min(a.X, b.X), min(a.Y, b.Y), min(a.Z, b.Z)},
		To:    Vec3{max(a.X, b.X), max(a.Y, b.Y), max(a.Z, b.Z)},
		IsBox: true,
	}
}

// Closest returns the point of the shape that is nearest to a point: that point itself, if it is inside.
func (s Shape) Closest(point Vec3) Vec3 {
	if s.IsBox {
		return Vec3{
			min(max(point.X, s.From.X), s.To.X),
			min(max(point.Y, s.From.Y), s.To.Y),
			min(max(point.Z, s.From.Z), s.To.Z),
		}
	}
	core, axis := s.From, s.To.Sub(s.From)
	if squared := axis.Dot(axis); squared > 0 {
		core = s.From.Lerp(s.To, min(max(point.Sub(s.From).Dot(axis)/squared, 0), 1))
	}
	if distance := core.Dist(point); distance > s.Radius {
		return core.Lerp(point, s.Radius/distance)
	}
	return point
}

// Ray returns how far a ray goes before it meets the shape: 0 if it starts inside. The direction
// must have length 1.
func (s Shape) Ray(origin, direction Vec3) (distance float64, hit bool) {
	switch {
	case s.IsBox:
		distance = s.rayBox(origin, direction)
	case s.From == s.To:
		distance = rayBall(origin.Sub(s.From), direction, s.Radius)
	default:
		distance = min(
			rayBall(origin.Sub(s.From), direction, s.Radius),
			rayBall(origin.Sub(s.To), direction, s.Radius),
			s.rayTube(origin, direction),
		)
	}
	if distance < miss {
		return distance, true
	}
	return 0, false
}

const miss = math.MaxFloat64

// rayBall meets a ball around zero. The direction may have any length.
func rayBall(origin, direction Vec3, radius float64) float64 {
	outside := origin.Dot(origin) - radius*radius
	if outside <= 0 {
		return 0
	}
	speed, closing := direction.Dot(direction), -origin.Dot(direction)
	discriminant := closing*closing - speed*outside
	if closing <= 0 || discriminant < 0 {
		return miss
	}
	return (closing - math.Sqrt(discriminant)) / speed
}

// rayTube meets the capsule's side, which is a circle when seen along the axis.
func (s Shape) rayTube(origin, direction Vec3) float64 {
	axis, start := s.To.Sub(s.From).Unit(), origin.Sub(s.From)
	across := func(v Vec3) Vec3 { return v.Sub(axis.Scale(v.Dot(axis))) }
	distance := rayBall(across(start), across(direction), s.Radius)
	if distance == miss {
		return miss
	}
	if along := start.Add(direction.Scale(distance)).Dot(axis); along < 0 || along > s.From.Dist(s.To) {
		return miss
	}
	return distance
}

func (s Shape) rayBox(origin, direction Vec3) float64 {
	enter, leave := 0.0, miss
	for _, slab := range [3]struct{ start, step, low, high float64 }{
		{origin.X, direction.X, s.From.X, s.To.X},
		{origin.Y, direction.Y, s.From.Y, s.To.Y},
		{origin.Z, direction.Z, s.From.Z, s.To.Z},
	} {
		if slab.step == 0 {
			if slab.start < slab.low || slab.start > slab.high {
				return miss
			}
			continue
		}
		a, b := (slab.low-slab.start)/slab.step, (slab.high-slab.start)/slab.step
		enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
	}
	if enter > leave {
		return miss
	}
	return enter
}
