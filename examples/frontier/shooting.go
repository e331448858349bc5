package frontier

import (
	"errors"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/world"
)

const (
	fullHealth = 100
	damage     = 10
	// maxLead is how far a client's prediction of its player may be from the shard's: half a second's walk.
	maxLead = land.Speed / 2.0
	// earshot is how far from the shooter a shot is shown.
	earshot = 40
)

func addShooting(g *game, scenes []ground) {
	waystone.Cosmetic[*pb.Shot](g)
	for _, s := range scenes {
		waystone.OnClaim(s.scene, s.shoot)
	}
	// A kill is only for glory, so it goes as a tell. Gold goes as a post.
	waystone.OnTell(g, func(c *character, _ world.Address, _ *pb.Felled) error {
		c.Sheet.Kills++
		return nil
	})
}

func (g ground) shoot(t *tick, past world.View, p *world.Player, shoot *pb.Shoot) error {
	from, along := geom.Vec3{X: float64(shoot.GetX()), Z: float64(shoot.GetZ())}, land.Along(float64(shoot.GetHeading()))
	// A player who has just been felled fired from the old place, and could not know better.
	if stood, seen := past.Pos(p.ID()); from.Dist(p.Pos) > maxLead && (!seen || from.Dist(stood) > maxLead) {
		return errors.New("the shot does not come from where you stand")
	}
	hit, isHit := past.Raycast(from, along, land.Range)
	if !isHit {
		hit.Point = from.Add(along.Scale(land.Range))
	}
	shot := &pb.Shot{
		FromX: shoot.GetX(), FromZ: shoot.GetZ(), ToX: float32(hit.Point.X), ToZ: float32(hit.Point.Z), Shooter: p.ID(), Hit: hit.ID,
	}
	t.Reply(shot)
	if err := t.EmitNear(from, earshot, shot); err != nil {
		return err
	}
	if target, ok := t.Entity(hit.ID); ok {
		return g.wound(t, p, target)
	}
	return nil
}

// wound takes health from a target. One that has none left starts again somewhere else.
func (g ground) wound(t *tick, shooter *world.Player, target *world.Entity) error {
	var look pb.Look
	victim, isPlayer := target.Player()
	if !isPlayer || !target.Look(&look) {
		return nil
	}
	if look.Health > damage {
		look.Health -= damage
		return target.SetLook(&look)
	}
	look.Health = fullHealth
	target.Teleport(g.anywhere(t))
	felled := &pb.Felled{Winner: shooter.Character().Name(), Loser: look.GetName()}
	return errors.Join(target.SetLook(&look), shooter.Emit(felled), victim.Emit(felled), t.Tell(shooter.Character(), felled))
}
