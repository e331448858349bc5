package game

import (
	"errors"
	"time"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/dungeon/pb"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/world"
)

const (
	monsters, monsterHealth, lootEach = 5, 3, 10
	heroSpeed, monsterSpeed, reach    = 5, 2, 2
	caveLife                          = 2 * time.Minute
)

type cave = world.Tick[*pb.Cave]

func addCaves(g *game) {
	caves := waystone.AddScene[*pb.Cave](g, waystone.SceneConfig{Name: "cave", TickRate: 20, Capacity: partySize, Disposable: true})
	caves.OnCreate(populate)
	caves.OnTick(flee)
	waystone.OnInput(caves, func(t *cave, p *world.Player, move *pb.Move) {
		p.Pos = p.Pos.Add(geom.Vec3{X: float64(move.X), Z: float64(move.Z)}.Unit().Scale(heroSpeed * t.Seconds()))
	})
	waystone.OnClaim(caves, strike)
	waystone.OnPost(caves, func(t *cave, _ world.Address, _ *pb.Collapse) error { return sendHome(t) })
	caves.OnEnter(func(t *cave, p *world.Player, _ *pb.Sheet) {
		if t.State.Monsters == 0 {
			_ = p.Travel("town", "") // It fails only for a scene that does not exist.
		}
	})
}

func populate(t *cave) error {
	for t.State.Monsters = 0; t.State.Monsters < monsters; t.State.Monsters++ {
		monster, err := t.Spawn(geom.Vec3{X: t.Rand().Float64()*30 - 15, Z: t.Rand().Float64()*30 - 15}, &pb.Monster{Health: monsterHealth})
		if err != nil {
			return err
		}
		monster.SetShapes(geom.Sphere(geom.Vec3{}, 0.5))
	}
	return t.After("collapse", caveLife, &pb.Collapse{})
}

// flee has each monster back away from a hero who comes close.
func flee(t *cave) {
	for monster := range t.Entities() {
		if _, isHero := monster.Player(); isHero {
			continue
		}
		for near := range t.Near(monster.Pos, 2*reach) {
			if _, isHero := near.Player(); isHero {
				monster.Pos = monster.Pos.Add(monster.Pos.Sub(near.Pos).Unit().Scale(monsterSpeed * t.Seconds()))
				break
			}
		}
	}
}

// strike is judged against where the player saw the monsters.
func strike(t *cave, past world.View, p *world.Player, _ *pb.Strike) error {
	for hit := range past.Sphere(p.Pos, reach) {
		var look pb.Monster
		monster, alive := t.Entity(hit.ID)
		if !alive || !monster.Look(&look) {
			continue
		}
		if look.Health--; look.Health > 0 {
			return monster.SetLook(&look)
		}
		// A failed handler does not put entities back, so what can fail comes first.
		for member := range t.Players() {
			if err := t.Post(member.Character(), &pb.Loot{Amount: lootEach}); err != nil {
				return err
			}
		}
		t.Remove(monster)
		if t.State.Monsters--; t.State.Monsters == 0 {
			return sendHome(t)
		}
		return nil
	}
	return errors.New("no monster is within reach")
}

func sendHome(t *cave) (err error) {
	t.Cancel("collapse")
	for p := range t.Players() {
		err = errors.Join(err, p.Travel("town", ""))
	}
	return err
}
