package scenarios

import (
	"slices"

	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
)

// explore walks from each waypoint to one of the nearest that the bot has not unlocked.
func explore(*bots.Bot) bots.Brain {
	goal, move := -1, &pb.Move{Walking: true}
	return brain(land.Wilds, func(b *bots.Bot) {
		at := b.Client.Self().Pos
		if goal < 0 || land.Waypoint(goal).Dist(at) < land.Reach/2.0 {
			goal = nextGoal(b, at, goal)
			move.Heading = float32(land.Heading(land.Waypoint(goal).Sub(at)))
		} else if way := land.Waypoint(goal).Sub(at); way.Unit().Dot(land.Along(float64(move.GetHeading()))) < 0.99 {
			move.Heading = float32(land.Heading(way))
		}
		_, _ = b.Client.Input(move) // The report counts a client that has ended.
	})
}

func nextGoal(b *bots.Bot, at geom.Vec3, reached int) int {
	unlocked, _ := b.Client.Waypoints(land.Wilds)
	goal, shortest := b.Rand.IntN(land.WaypointCount), 2.0*land.WildsSide
	for index := range land.WaypointCount {
		if distance := land.Waypoint(index).Dist(at); distance < shortest && index != reached {
			if _, has := slices.BinarySearch(unlocked, index); !has {
				goal, shortest = index, distance
			}
		}
	}
	return goal
}
