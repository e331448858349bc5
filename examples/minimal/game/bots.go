package game

import (
	"math"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/minimal/pb"
)

// Bots are the ways in which bots play. The first is the default.
var Bots = []bots.Scenario{{
	Name:    "gather",
	Summary: "walk to the nearest coin",
	New: func(*bots.Bot) bots.Brain {
		return bots.Brain{Tick: func(b *bots.Bot) {
			_, _ = b.Client.Input(toNearestCoin(b.Client.Latest())) // The report counts a client that has ended.
		}}
	},
}}

func toNearestCoin(seen *client.Picture) *pb.Move {
	move, nearest, from := &pb.Move{}, math.Inf(1), seen.Self().Pos
	for _, e := range seen.Entities {
		if way := e.Pos.Sub(from); way.Len() < nearest && e.Look(&pb.Coin{}) {
			move.X, move.Z, nearest = float32(way.X), float32(way.Z), way.Len()
		}
	}
	return move
}
