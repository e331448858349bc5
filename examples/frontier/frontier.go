// Package frontier is Waystone's example game: wilds to explore, arenas to fight in, and gold to pass around.
package frontier

import (
	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/examples/frontier/scenarios"
	"github.com/waystone-engine/waystone/examples/frontier/web"
	"github.com/waystone-engine/waystone/world"
)

type (
	game      = waystone.Game[*pb.Sheet]
	character = waystone.Character[*pb.Sheet]
	// A shard's state is its chest.
	scene = waystone.Scene[*pb.Counter, *pb.Sheet]
	tick  = world.Tick[*pb.Counter]
)

// New declares the game.
func New() *waystone.Game[*pb.Sheet] {
	g := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "frontier", Page: web.Files(), Bots: scenarios.All()})
	scenes := addScenes(g)
	addShooting(g, scenes)
	addGold(g, scenes)
	addChat(g, scenes)
	return g
}
