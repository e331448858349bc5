// Package geom holds the vectors and hit shapes that a game's server and client code share. Y is up.
package geom

import "math"

// Vec3 is a position or a direction, in world units.
type Vec3 struct{ X, Y, Z float64 }

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v - w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Scale returns v times a factor.
func (v Vec3) Scale(by float64) Vec3 { return Vec3{v.X * by, v.Y * by, v.Z * by} }

// Dot returns the dot product of v and w.
func (v Vec3) Dot(w Vec3) float64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Len returns the length of v.
func (v Vec3) Len() float64 { return math.Sqrt(v.Dot(v)) }

// Dist returns the distance from v to w.
func (v Vec3) Dist(w Vec3) float64 { return v.Sub(w).Len() }

// Unit returns v at length 1, or the zero vector if v has no direction.
func (v Vec3) Unit() Vec3 {
	length := v.Len()
	if !(length > 0) || math.IsInf(length, 0) {
		return Vec3{}
	}
	return Vec3{v.X / length, v.Y / length, v.Z / length}
}

// Lerp returns the point that is a fraction of the way from v to w.
func (v Vec3) Lerp(w Vec3, fraction float64) Vec3 { return v.Add(w.Sub(v).Scale(fraction)) }

// IsFinite reports whether v holds neither NaN nor infinity.
func (v Vec3) IsFinite() bool { return v.X*0+v.Y*0+v.Z*0 == 0 }
