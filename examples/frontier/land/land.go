// Package land holds the rules of Frontier's ground that its server and its bots share.
package land

import (
	"math"

	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
)

// The scenes, and the market's address.
const (
	Wilds  = "wilds"
	Arena  = "arena"
	Market = "market/square"
)

// Distances, in units.
const (
	WildsSide = 320
	ArenaSide = 100
	// Speed is how far a player walks in a second.
	Speed = 5
	// Reach is how near a waypoint must be to unlock it.
	Reach = 3
	// Range is how far a shot goes.
	Range = 60

	spacing = 10
	perRow  = WildsSide / spacing
)

// WaypointCount is how many the wilds have.
const WaypointCount = perRow * perRow

// Body is what a shot can hit.
func Body() geom.Shape { return geom.Sphere(geom.Vec3{}, 0.6) }

// Along returns the direction of a heading.
func Along(heading float64) geom.Vec3 {
	sin, cos := math.Sincos(heading)
	return geom.Vec3{X: cos, Z: sin}
}

// Heading undoes Along.
func Heading(direction geom.Vec3) float64 { return math.Atan2(direction.Z, direction.X) }

// Walk returns where an input takes a player, within a square scene.
func Walk(from geom.Vec3, move *pb.Move, seconds, side float64) geom.Vec3 {
	if !move.GetWalking() {
		return from
	}
	to := from.Add(Along(float64(move.GetHeading())).Scale(Speed * seconds))
	return geom.Vec3{X: min(max(to.X, 0), side), Z: min(max(to.Z, 0), side)}
}

// Waypoints returns those of the wilds: 32 rows of 32.
func Waypoints() map[int]geom.Vec3 {
	all := make(map[int]geom.Vec3, WaypointCount)
	for index := range WaypointCount {
		all[index] = Waypoint(index)
	}
	return all
}

// Waypoint returns where a waypoint of the wilds stands.
func Waypoint(index int) geom.Vec3 {
	return geom.Vec3{X: float64(index%perRow*spacing + spacing/2), Z: float64(index/perRow*spacing + spacing/2)}
}

// Nearest returns the waypoint of the wilds that is nearest to a point.
func Nearest(point geom.Vec3) int {
	cell := func(at float64) int { return min(max(int(at/spacing), 0), perRow-1) }
	return cell(point.Z)*perRow + cell(point.X)
}
