// Package game is a co-operative dungeon: parties leave town, clear a cave of their own, and share its loot.
package game

import (
	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/dungeon/pb"
)

type (
	game = waystone.Game[*pb.Sheet]
	hero = waystone.Character[*pb.Sheet]
)

// New declares the game.
func New() *waystone.Game[*pb.Sheet] {
	g := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "dungeon", Bots: Bots})
	waystone.AddScene[*pb.Town](g, waystone.SceneConfig{Name: "town", TickRate: 10})
	addParties(g)
	addCaves(g)
	addBoard(g)
	return g
}
