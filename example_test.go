package waystone_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/world"
)

// A whole server: characters who walk in one scene, and are where they left off when they come back.
func Example() {
	game := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "stroll"})
	field := waystone.AddScene[*pb.Counter](game, waystone.SceneConfig{Name: "field", TickRate: 30, ViewRadius: 40})
	waystone.OnInput(field, func(t *world.Tick[*pb.Counter], p *world.Player, move *pb.Move) {
		p.Pos = land.Walk(p.Pos, move, t.Seconds(), 100)
	})
	waystone.Main(game)
}

// Gold goes from a character to a guild exactly once, because the sheet and the post are saved together.
func ExampleAddKind() {
	game := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "guilds"})
	waystone.AddScene[*pb.Counter](game, waystone.SceneConfig{Name: "town", TickRate: 10})
	guilds := waystone.AddKind[*pb.Payment](game, waystone.KindConfig{Name: "guild"})

	waystone.OnCharacterCommand(game, func(c *waystone.Character[*pb.Sheet], gift *pb.Leave) error {
		if gift.GetGold() < 1 || gift.GetGold() > c.Sheet.GetGold() {
			return errors.New("you do not have that much gold")
		}
		c.Sheet.Gold -= gift.GetGold()
		return c.Post(guilds.Address(gift.GetTo()), &pb.Payment{Gold: gift.GetGold()})
	}, waystone.Lasting)
	waystone.OnPost(guilds, func(guild *waystone.Actor[*pb.Payment], _ world.Address, gift *pb.Payment) error {
		guild.State.Gold += gift.GetGold()
		return nil
	})
	waystone.Main(game)
}

// Mistakes in a declaration are reported together, before anything starts.
func ExampleRun() {
	game := waystone.NewGame[*pb.Sheet](waystone.GameConfig{Name: "hasty"})
	waystone.AddScene[*pb.Counter](game, waystone.SceneConfig{Name: "forest"})
	fmt.Println(waystone.Run(context.Background(), game, nil))
	// Output: scene "forest": tick rate 0 is out of range: use 1 to 120
}
