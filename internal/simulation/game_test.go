package simulation

import (
	"time"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/simulation/pb"
	"github.com/waystone-engine/waystone/world"
)

const (
	tickRate  = 5
	waypoints = 192
)

type (
	character = waystone.Character[*pb.Stamps]
	market    = waystone.Actor[*pb.Stamps]
	tick      = world.Tick[*pb.Stamps]
)

// newGame is one in which every thing of value has an id, so that a loss or a double shows by name.
func newGame(stepped func(player, shard world.Address, number uint32)) *waystone.Game[*pb.Stamps] {
	g := waystone.NewGame[*pb.Stamps](waystone.GameConfig{Name: "simulation"})
	waystone.OnPost(g, func(c *character, _ world.Address, p *pb.Parcel) error { return pass(c.Context, c.Sheet, p) })
	waystone.OnCharacterCommand(g, func(c *character, m *pb.Send) error { return pass(c.Context, c.Sheet, m.GetParcel()) }, waystone.Lasting)
	waystone.OnCharacterCommand(g, func(c *character, m *pb.Toss) error { return pass(c.Context, c.Sheet, m.GetParcel()) })
	waystone.OnCharacterCommand(g, func(c *character, m *pb.Go) error { return c.Travel("wilds", m.GetInstance()) })

	markets := waystone.AddKind[*pb.Stamps](g, waystone.KindConfig{Name: "market"})
	waystone.OnPost(markets, func(a *market, _ world.Address, p *pb.Parcel) error { return pass(a.Context, a.State, p) })
	waystone.OnActorCommand(markets, func(a *market, _ world.Address, m *pb.Send) error { return pass(a.Context, a.State, m.GetParcel()) }, waystone.Lasting)
	waystone.OnActorCommand(markets, func(a *market, _ world.Address, m *pb.Toss) error { return pass(a.Context, a.State, m.GetParcel()) })

	places := map[int]geom.Vec3{}
	for i := range waypoints {
		places[i] = geom.Vec3{}
	}
	wilds := waystone.AddScene[*pb.Stamps](g, waystone.SceneConfig{Name: "wilds", TickRate: tickRate, Capacity: 3, Waypoints: places})
	waystone.OnPost(wilds, func(t *tick, _ world.Address, p *pb.Parcel) error { return pass(t.Context, t.State, p) })
	waystone.OnCommand(wilds, func(t *tick, _ *world.Player, m *pb.Drop) error { return pass(t.Context, t.State, m.GetParcel()) }, waystone.Lasting)
	waystone.OnInput(wilds, func(t *tick, p *world.Player, step *pb.Step) {
		stepped(p.Character(), t.Self(), step.GetNumber())
		p.Pos.X += t.Rand().Float64()
		p.Unlock(int(step.GetWaypoint()))
	})
	return g
}

func pass(c world.Context, stamps *pb.Stamps, parcel *pb.Parcel) error {
	stamps.Ids = append(stamps.Ids, parcel.GetId())
	if len(parcel.GetRoute()) == 0 {
		return nil
	}
	onward := &pb.Parcel{Id: parcel.GetId(), Route: parcel.GetRoute()[1:]}
	if next := parcel.GetRoute()[0]; next != "" {
		return c.Post(world.Address(next), onward)
	}
	return c.After(parcel.GetId(), time.Second, onward)
}
