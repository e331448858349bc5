package bench

import (
	"flag"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/proctest"
)

// liveKiB is a node's heap and stacks after a collection.
func liveKiB(b *testing.B, n *proctest.Node) float64 {
	proctest.Get(n.Admin + "/debug/pprof/heap?gc=1")
	return (metric(b, n, "go_memstats_heap_alloc_bytes") + metric(b, n, "go_memstats_stack_inuse_bytes")) / 1024
}

func separate(b *testing.B) (*proctest.Cluster, *proctest.Node) {
	c := proctest.Separate(b, "127.0.0.1", 1, "sqlite:"+filepath.Join(b.TempDir(), "world.db"))
	return c, c.AddNode()
}

func BenchmarkMemory(b *testing.B) {
	const few, added = 100, 900
	c, n := separate(b)
	settled := func() (resident, live float64) {
		time.Sleep(2 * window)
		return residentKiB(b, n.Process), liveKiB(b, n)
	}
	playing(b, c, "arena", "arena", few)
	residentBefore, liveBefore := settled()
	playing(b, c, "arena", "arena", added, "--prefix", "more-")
	resident, live := settled()
	report(b, map[string]float64{"resident-KiB/player": (resident - residentBefore) / added, "live-KiB/player": (live - liveBefore) / added})
}

var minutes = flag.Int("minutes", 10, "how long BenchmarkChurn runs")

// BenchmarkChurn replaces half of 200 players with new characters every 10 s.
func BenchmarkChurn(b *testing.B) {
	c, n := separate(b)
	wave := func(number int) *proctest.Bots {
		return proctest.StartBots(b, c.URLs(), []string{"explore", "duel", "trade"}[number%3], 100, "--prefix", fmt.Sprint("wave", number, "-"), "--duration", "20s")
	}
	figures, last := map[string]float64{}, wave(0)
	time.Sleep(window)
	for number := 1; number <= *minutes*6; number++ {
		next := wave(number)
		if time.Sleep(window); number%12 == 0 {
			figures[fmt.Sprintf("resident-MiB@%02dmin", number/6)] = residentKiB(b, n.Process) / 1024
			figures[fmt.Sprintf("live-MiB@%02dmin", number/6)] = liveKiB(b, n) / 1024
		}
		defer last.AwaitReport()
		last = next
	}
	report(b, figures)
}

func BenchmarkIdle(b *testing.B) {
	_, alone := separate(b)
	embedded := proctest.Embedded(b).Nodes[0]
	cores := rates(func() float64 { return cpu(b, alone.Process) }, func() float64 { return cpu(b, embedded.Process) })
	report(b, map[string]float64{"node-%core": 100 * cores[0], "embedded-%core": 100 * cores[1]})
}
