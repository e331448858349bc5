package frontier

import (
	"fmt"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/world"
)

// ground is a scene, and the length of its side.
type ground struct {
	*scene
	side float64
}

func addScenes(g *game) []ground {
	wilds := ground{side: land.WildsSide, scene: waystone.AddScene[*pb.Counter](g, waystone.SceneConfig{
		Name: land.Wilds, TickRate: 30, Capacity: 2000, ViewRadius: 40, Waypoints: land.Waypoints(),
	})}
	arena := ground{side: land.ArenaSide, scene: waystone.AddScene[*pb.Counter](g, waystone.SceneConfig{
		Name: land.Arena, TickRate: 30, Capacity: 50,
	})}
	wilds.OnEnter(wilds.enter)
	arena.OnEnter(arena.enter)

	waystone.OnInput(arena.scene, arena.walk)
	waystone.OnInput(wilds.scene, func(t *tick, p *world.Player, move *pb.Move) {
		wilds.walk(t, p, move)
		if nearest := land.Nearest(p.Pos); land.Waypoint(nearest).Dist(p.Pos) <= land.Reach {
			p.Unlock(nearest)
		}
	})
	waystone.OnCommand(wilds.scene, fastTravel)
	waystone.OnCharacterCommand(g, func(c *character, to *pb.GoTo) error {
		if to.GetScene() != land.Wilds && to.GetScene() != land.Arena {
			return fmt.Errorf("there is no scene %.40q: go to %q or %q", to.GetScene(), land.Wilds, land.Arena)
		}
		return c.Travel(to.GetScene(), "")
	})
	return []ground{wilds, arena}
}

func (g ground) enter(t *tick, p *world.Player, _ *pb.Sheet) {
	if !p.Returning() {
		p.Teleport(g.anywhere(t))
	}
	p.SetShapes(land.Body())
	_ = p.SetLook(&pb.Look{Name: p.Character().Name(), Health: fullHealth}) // A name always fits in a look.
}

func (g ground) anywhere(t *tick) geom.Vec3 {
	return geom.Vec3{X: t.Rand().Float64() * g.side, Z: t.Rand().Float64() * g.side}
}

func (g ground) walk(t *tick, p *world.Player, move *pb.Move) {
	p.Pos, p.Yaw = land.Walk(p.Pos, move, t.Seconds(), g.side), float64(move.GetHeading())
}

func fastTravel(t *tick, p *world.Player, to *pb.FastTravel) error {
	place, exists := t.Waypoint(int(to.GetWaypoint()))
	if !exists || !p.HasUnlocked(int(to.GetWaypoint())) {
		return fmt.Errorf("you have not discovered waypoint %d: walk to it first", to.GetWaypoint())
	}
	p.Teleport(place)
	return nil
}
