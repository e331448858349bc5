// Package game holds the rules: players walk in a meadow, and keep the coins that they find.
package game

import (
	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/minimal/pb"
	"github.com/waystone-engine/waystone/examples/minimal/web"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/world"
)

// New declares the game.
func New() *waystone.Game[*pb.Sheet] {
	g := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "minimal", Page: waystone.Page(web.Files, pb.File_game_proto), Bots: Bots})
	waystone.OnPost(g, func(c *waystone.Character[*pb.Sheet], _ world.Address, gold *pb.Gold) error {
		c.Sheet.Gold += gold.Amount
		return nil
	})

	meadow := waystone.AddScene[*pb.Meadow](g, waystone.SceneConfig{Name: "meadow", TickRate: 30})
	meadow.OnCreate(func(t *world.Tick[*pb.Meadow]) error {
		for range 20 {
			if _, err := t.Spawn(anywhere(t), &pb.Coin{}); err != nil {
				return err
			}
		}
		return nil
	})
	meadow.OnEnter(func(_ *world.Tick[*pb.Meadow], p *world.Player, _ *pb.Sheet) {
		_ = p.SetLook(&pb.Avatar{Name: p.Character().Name()}) // A name always fits in a look.
	})
	waystone.OnInput(meadow, walk)
	return g
}

func walk(t *world.Tick[*pb.Meadow], p *world.Player, move *pb.Move) {
	const speed = 5 // The client gives only a direction, so it cannot cheat on this.
	p.Pos = p.Pos.Add(geom.Vec3{X: float64(move.X), Z: float64(move.Z)}.Unit().Scale(speed * t.Seconds()))
	for e := range t.Near(p.Pos, 1) {
		// A post is saved with the shard's state, so no crash loses a coin or doubles it.
		if e.Look(&pb.Coin{}) && t.Post(p.Character(), &pb.Gold{Amount: 1}) == nil {
			e.Teleport(anywhere(t))
		}
	}
}

func anywhere(t *world.Tick[*pb.Meadow]) geom.Vec3 {
	return geom.Vec3{X: t.Rand().Float64()*30 - 15, Z: t.Rand().Float64()*30 - 15}
}
