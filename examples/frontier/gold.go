package frontier

import (
	"errors"
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/world"
)

const (
	startingGold = 100
	// maxParcels and maxName keep a counter well within the size of an actor's state.
	maxParcels = 2000
	maxName    = 128
)

// addGold moves gold only by posts. Each handler changes its own actor's state and posts the
// difference, and the two are saved together, so no crash can make or lose any.
func addGold(g *game, scenes []ground) {
	g.OnCreate(func(c *character) error {
		c.Sheet.Gold = startingGold
		return nil
	})
	waystone.OnCharacterCommand(g, leave, waystone.Lasting)
	waystone.OnPost(g, func(c *character, _ world.Address, payment *pb.Payment) error {
		c.Sheet.Gold += payment.GetGold()
		return nil
	})
	waystone.OnReturned(g, func(c *character, _ world.Address, parcel *pb.Parcel, _ string) error {
		c.Sheet.Gold += parcel.GetGold()
		return nil
	})

	for _, s := range scenes {
		waystone.OnPost(s.scene, func(t *tick, _ world.Address, parcel *pb.Parcel) error { return keep(t.State, parcel) })
		waystone.OnCommand(s.scene, func(t *tick, p *world.Player, collect *pb.Collect) error {
			return handOut(t.Context, t.State, p.Character(), collect)
		}, waystone.Lasting)
	}

	type market = waystone.Actor[*pb.Counter]
	markets := waystone.AddKind[*pb.Counter](g, waystone.KindConfig{Name: "market"})
	waystone.OnPost(markets, func(m *market, _ world.Address, parcel *pb.Parcel) error { return keep(m.State, parcel) })
	waystone.OnActorCommand(markets, func(m *market, from world.Address, collect *pb.Collect) error {
		return handOut(m.Context, m.State, from, collect)
	}, waystone.Lasting)
}

func leave(c *character, leave *pb.Leave) error {
	var counter world.Address
	switch leave.GetPlace() {
	case pb.Place_PLACE_CHEST:
		counter = c.Shard()
	case pb.Place_PLACE_MARKET:
		counter = land.Market
	case pb.Place_PLACE_UNSPECIFIED:
	}
	switch {
	case counter == "":
		return errors.New("there is no such place to leave gold here")
	case leave.GetTo() == "" || len(leave.GetTo()) > maxName:
		return errors.New("name the character that the gold is for")
	case leave.GetGold() < 1 || leave.GetGold() > c.Sheet.GetGold():
		return fmt.Errorf("you cannot leave %d gold: you have %d", leave.GetGold(), c.Sheet.GetGold())
	}
	c.Sheet.Gold -= leave.GetGold()
	return c.Post(counter, &pb.Parcel{From: c.Self().Name(), To: leave.GetTo(), Gold: leave.GetGold()})
}

// keep puts a parcel on a counter. If there is no room, the error sends it back.
func keep(counter *pb.Counter, parcel *pb.Parcel) error {
	for _, kept := range counter.GetParcels() {
		if kept.GetFrom() == parcel.GetFrom() && kept.GetTo() == parcel.GetTo() {
			kept.Gold += parcel.GetGold()
			return nil
		}
	}
	if len(counter.GetParcels()) >= maxParcels {
		return errors.New("the counter is full")
	}
	counter.Parcels = append(counter.Parcels, parcel)
	return nil
}

func handOut(c world.Context, counter *pb.Counter, to world.Address, collect *pb.Collect) error {
	payment := &pb.Payment{}
	counter.Parcels = slices.DeleteFunc(counter.Parcels, func(parcel *pb.Parcel) bool {
		taken := parcel.GetTo() == to.Name() || collect.GetTakeBack() && parcel.GetFrom() == to.Name()
		if taken {
			payment.Gold += parcel.GetGold()
		}
		return taken
	})
	c.Reply(payment)
	if payment.GetGold() == 0 {
		return nil
	}
	return c.Post(to, payment)
}
