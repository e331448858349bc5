package game

import (
	"errors"
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/dungeon/pb"
	"github.com/waystone-engine/waystone/world"
)

const partySize = 4

func addParties(g *game) {
	type party = waystone.Actor[*pb.Party]
	parties := waystone.AddKind[*pb.Party](g, waystone.KindConfig{Name: "party"})

	waystone.OnActorCommand(parties, func(p *party, from world.Address, _ *pb.Join) error {
		if !slices.Contains(p.State.Members, from.Name()) {
			p.State.Members = append(p.State.Members, from.Name())
		}
		if len(p.State.Members) > partySize {
			return errors.New("the party is full") // An error puts the state back.
		}
		p.Reply(p.State)
		return nil
	})

	waystone.OnActorCommand(parties, func(p *party, from world.Address, _ *pb.Embark) error {
		if slices.Index(p.State.Members, from.Name()) != 0 {
			return errors.New("only the party's first member can lead it out")
		}
		summons := &pb.Summons{Cave: fmt.Sprintf("run-%x", p.Rand().Uint64())}
		for _, member := range p.State.Members {
			if err := p.Post(world.Character(member), summons); err != nil {
				return err
			}
		}
		p.State.Members = nil
		return nil
	}, waystone.Lasting)

	waystone.OnPost(g, func(h *hero, _ world.Address, summons *pb.Summons) error {
		if !h.Online() {
			return nil // They have missed it.
		}
		return h.Travel("cave", summons.Cave)
	})
}
