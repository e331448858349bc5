package bench

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/bench/arena"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/proctest"
)

const tick = time.Second / arena.TickRate

func enterArena(b *testing.B, c *proctest.Cluster, options client.Options) *client.Client {
	options.URLs = c.URLs()
	player, err := client.Connect(b.Context(), options)
	check(b, err)
	b.Cleanup(player.Close)
	player.Command(&pb.GoTo{Scene: land.Arena})
	until(b, "the player is in an arena", func() bool { return player.Latest().View.Scene == land.Arena })
	return player
}

// BenchmarkInputDelay sends single inputs at random moments, beside a full load. With no batching and no
// work, one would wait for the next tick, and so at the 99th percentile for 0.99 of a tick.
func BenchmarkInputDelay(b *testing.B) {
	const probes, samples = 10, 300
	c := proctest.Embedded(b)
	playing(b, c, "arena", "arena", arena.Players-probes)
	delays := make([]float64, probes*samples)
	var probing sync.WaitGroup
	for i := range probes {
		snapshots := make(chan struct{}, 1)
		player := enterArena(b, c, client.Options{Guest: fmt.Sprint("probe-", i), OnSnapshot: func() {
			select {
			case snapshots <- struct{}{}:
			default:
			}
		}})
		probing.Go(func() {
			for sample := range samples {
				time.Sleep(rand.N(tick))
				sent := time.Now()
				input, err := player.Input(&pb.Move{Walking: true, Heading: float32(sample)})
				for err == nil && player.Latest().LastInput < input {
					<-snapshots
				}
				delays[i*samples+sample] = float64(time.Since(sent)) / float64(tick)
			}
		})
	}
	probing.Wait()
	report(b, map[string]float64{"p50-ticks": quantile(delays, 0.5), "p99-ticks": quantile(delays, 0.99), "p99-added-ticks": quantile(delays, 0.99) - 0.99})
}

func BenchmarkArenaBytes(b *testing.B) {
	for _, roundTrip := range []time.Duration{0, 100 * time.Millisecond} {
		b.Run(roundTrip.String(), func(b *testing.B) {
			seen := proctest.StartBots(b, proctest.Embedded(b).URLs(), "arena", 100, "--latency", (roundTrip / 2).String(), "--duration", "20s").AwaitReport()
			report(b, map[string]float64{"down-B/s": seen.DownBytesPerSecond, "up-B/s": seen.UpBytesPerSecond, "updates/s": seen.SnapshotsPerSecond})
		})
	}
}

func BenchmarkDuel(b *testing.B) {
	for _, rewinding := range []string{"--no-rewind=false", "--no-rewind"} {
		b.Run(rewinding, func(b *testing.B) {
			seen := proctest.StartBots(b, proctest.Embedded(b, rewinding).URLs(), "duel", 50, "--latency", "75ms", "--loss", "0.05", "--duration", "20s").AwaitReport()
			report(b, map[string]float64{"claims": float64(seen.Claims), "hit-%": 100 * float64(seen.Hits) / float64(seen.Claims)})
		})
	}
}

// BenchmarkClaimFlood has one player of a full arena claim a deep rewind every millisecond, by turns with doing nothing.
func BenchmarkClaimFlood(b *testing.B) {
	c := proctest.Embedded(b)
	playing(b, c, "arena", "arena", arena.RoomSize-1)
	player := enterArena(b, c, client.Options{Guest: "flood", Latency: 100 * time.Millisecond, InterpolationDelay: 200 * time.Millisecond})
	var flooding atomic.Bool
	go func() {
		for ; player.Err() == nil; time.Sleep(time.Millisecond) {
			if seen := player.Picture(time.Now()); flooding.Load() {
				player.Claim(seen, &pb.Shoot{X: float32(seen.Self().Pos.X), Z: float32(seen.Self().Pos.Z)})
			}
		}
	}()
	series := func(prefix string) func() float64 { return func() float64 { return metric(b, c.Nodes[0], prefix) } }
	for range 2 {
		for _, name := range []string{"calm", "flood"} {
			b.Run(name, func(b *testing.B) {
				flooding.Store(name == "flood")
				r := rates(series(`waystone_tick_seconds_sum{scene="arena"}`), series(`waystone_tick_seconds_count{scene="arena"}`),
					series("waystone_commands_total"), series("waystone_commands_refused_total"))
				report(b, map[string]float64{"µs/tick": 1e6 * r[0] / r[1], "claims/s": r[2], "funded/s": r[2] - r[3]})
			})
		}
	}
}
