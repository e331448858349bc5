package bench

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/waystone-engine/waystone/bench/arena"
	"github.com/waystone-engine/waystone/internal/proctest"
)

var rounds = flag.Int("rounds", 3, "how often BenchmarkArena measures each server")

// cost is a server's CPU for one update of one player, and what a player got in a second.
type cost struct{ micros, updates, bytes float64 }

// BenchmarkArena runs the servers by turns, so that a slow spell of the machine falls on all of them.
func BenchmarkArena(b *testing.B) {
	servers := []struct {
		name    string
		measure func(*testing.B) cost
	}{{"floor", floor}, {"waystone", oneNode}, {"waystone-remote", remoteShards}, {"colyseus", colyseus}}
	micros := map[string][]float64{}
	for range *rounds {
		for _, server := range servers {
			b.Run(server.name, func(b *testing.B) {
				c := server.measure(b)
				micros[server.name] = append(micros[server.name], c.micros)
				report(b, map[string]float64{"µs/player-tick": c.micros, "updates/s": c.updates, "down-B/s": c.bytes})
			})
		}
	}
	for _, pair := range [][2]string{{"waystone", "floor"}, {"waystone", "colyseus"}, {"waystone-remote", "waystone"}} {
		if ours, theirs := micros[pair[0]], micros[pair[1]]; len(ours) > 0 && len(theirs) > 0 {
			fmt.Printf("%s / %s: %.1f / %.1f µs = %.2f\n", pair[0], pair[1], quantile(ours, 0.5), quantile(theirs, 0.5), quantile(ours, 0.5)/quantile(theirs, 0.5))
		}
	}
}

// oneNode counts the embedded NATS, the worker and SQLite too.
func oneNode(b *testing.B) cost {
	c := proctest.Embedded(b)
	return measureBots(b, playing(b, c, "arena", "arena", arena.Players), c.Nodes[0].Process)
}

// remoteShards has every player connected to one node, and every shard on another.
func remoteShards(b *testing.B) cost {
	c := proctest.Separate(b, "127.0.0.1", 1, "sqlite:"+filepath.Join(b.TempDir(), "world.db"))
	front := c.AddNode()
	run := playing(b, c, "arena", "arena", arena.Players)
	back := c.AddNode()
	// Rebalancing leaves a shard alone for a minute after a move.
	for shard := range arena.Players / arena.RoomSize {
		if output, err := c.Tool("move", fmt.Sprint("arena/", shard+1), back.Name); err != nil {
			b.Fatal(output)
		}
	}
	defer func() {
		if metric(b, front, `waystone_shards{scene="arena"}`)+metric(b, back, "waystone_round_trip_seconds_count") > 0 {
			b.Error("some players shared a node with their shard")
		}
	}()
	return measureBots(b, run, front.Process, back.Process, c.Servers[0].Process, c.Workers[0])
}

func measureBots(b *testing.B, run *proctest.Bots, processes ...*proctest.Process) cost {
	cores := rates(func() float64 { return cpu(b, processes...) }, func() float64 { return cpu(b, run.Process) })
	b.ReportMetric(cores[1], "bot-cores")
	seen := run.Report()
	return cost{micros: 1e6 * cores[0] / seen.SnapshotsPerSecond / float64(seen.Bots), updates: seen.SnapshotsPerSecond, bytes: seen.DownBytesPerSecond}
}

func BenchmarkCrowd(b *testing.B) {
	c := proctest.Embedded(b)
	cost := measureBots(b, playing(b, c, "crowd", "wilds", 1000), c.Nodes[0].Process)
	report(b, map[string]float64{"µs/player-tick": cost.micros, "updates/s": cost.updates, "down-B/s": cost.bytes})
}
