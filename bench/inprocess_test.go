package bench

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

func declare(b *testing.B, scene waystone.SceneConfig, side float64) *script.Game {
	game := waystone.NewGame[*emptypb.Empty](waystone.GameConfig{Name: "bench"})
	wilds := waystone.AddScene[*emptypb.Empty](game, scene)
	wilds.OnEnter(func(t *world.Tick[*emptypb.Empty], p *world.Player, _ *emptypb.Empty) {
		p.Teleport(geom.Vec3{X: t.Rand().Float64() * side, Z: t.Rand().Float64() * side})
		p.SetShapes(land.Body())
		check(b, p.SetLook(&pb.Look{Name: p.Character().Name(), Health: 100}))
	})
	waystone.OnInput(wilds, func(t *world.Tick[*emptypb.Empty], p *world.Player, move *pb.Move) {
		p.Pos, p.Yaw = land.Walk(p.Pos, move, t.Seconds(), side), float64(move.GetHeading())
	})
	declared, err := (*script.Declaration)(game).Finish()
	check(b, err)
	return declared
}

// crowd returns what runs one tick of a shard with the density of 1,000 players in the wilds: their
// inputs, the step, and a snapshot for each.
func crowd(b *testing.B, players int) (step func()) {
	game := declare(b, waystone.SceneConfig{Name: "wilds", TickRate: 30, Capacity: players, ViewRadius: 40}, land.WildsSide*math.Sqrt(float64(players)/1000))
	s, err := script.New(game, game.Start.Kind, "shard/wilds/1", nil, 0, time.Time{})
	check(b, err)
	simulation, encoders := world.Simulate(game.Start, s), make([]snapshot.Encoder, players)
	inputs, notes, body := make([]snapshot.Input, players), make([]uint32, players), make([]byte, snapshot.MaxBody)
	for i := range inputs {
		inputs[i].Entity, err = simulation.Enter(&messages.Enter{Character: fmt.Sprint("bot-", i), Visit: 1})
		check(b, err)
		encoders[i].Reset(1, inputs[i].Entity, game.Start.Public)
	}
	return func() {
		for i := range inputs {
			if inputs[i].Number++; inputs[i].Data == nil || rand.IntN(30) == 0 {
				inputs[i].Data, _ = proto.Marshal(&pb.Move{Walking: true, Heading: (2*rand.Float32() - 1) * math.Pi})
			}
			simulation.Input(inputs[i])
		}
		frame := simulation.Step(nil)
		for i := range encoders {
			encoders[i].Acked(notes[i])
			_, notes[i] = encoders[i].Encode(body[:0], frame, 1100, 1100)
		}
	}
}

func BenchmarkShardSize(b *testing.B) {
	sizes := []int{500, 5000}
	steps, micros := []func(){crowd(b, sizes[0]), crowd(b, sizes[1])}, [2][]float64{}
	for range 21 {
		for i, players := range sizes {
			const playerTicks = 100_000
			began := time.Now()
			for range playerTicks / players {
				steps[i]()
			}
			micros[i] = append(micros[i], time.Since(began).Seconds()*1e6/playerTicks)
		}
	}
	small, large := quantile(micros[0], 0.5), quantile(micros[1], 0.5)
	report(b, map[string]float64{"µs/player@500": small, "µs/player@5000": large, "ratio": large / small})
}
