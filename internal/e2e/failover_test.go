//go:build unix

package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/proctest"
	"github.com/waystone-engine/waystone/internal/stats"
)

// An event befalls three nodes while bots play. It returns how long NATS was down.
type event struct {
	name    string
	planned bool
	happen  func(tb testing.TB, c *proctest.Cluster, players *crowd) time.Duration
}

var events = []event{
	{"EachNodeRestarted", true, func(tb testing.TB, c *proctest.Cluster, players *crowd) time.Duration {
		for _, n := range c.Nodes {
			n.Stop()
			n.Start()
			players.awaitPlay(tb, c.Watcher)
		}
		if lost := c.Events(stats.NodeLost); len(lost) > 0 || len(c.Events(stats.ShardMoved)) < 2 {
			tb.Errorf("shards were not handed over: lost %v, moved %v", lost, c.Events(stats.ShardMoved))
		}
		return 0
	}},
	{"BusiestNodeKilled", false, func(tb testing.TB, c *proctest.Cluster, _ *crowd) time.Duration {
		n := busiest(c)
		n.Kill()
		awaitTakeover(tb, c, n)
		return 0
	}},
	{"NodePaused", false, func(tb testing.TB, c *proctest.Cluster, _ *crowd) time.Duration {
		n := busiest(c)
		n.Signal(syscall.SIGSTOP)
		pause := time.After(15 * time.Second)
		awaitTakeover(tb, c, n)
		<-pause
		n.Signal(syscall.SIGCONT)
		n.AwaitLog("joined the cluster", 2)
		return 0
	}},
	{"NATSRestarted", true, func(tb testing.TB, c *proctest.Cluster, players *crowd) time.Duration {
		before, began := owners(c), time.Now()
		c.Servers[0].Kill()
		for _, n := range c.Nodes {
			n.AwaitLog("this node is isolated", 1)
		}
		c.Servers[0].Start()
		down := time.Since(began)
		players.awaitPlay(tb, c.Watcher)
		if after := owners(c); !maps.Equal(before, after) {
			tb.Errorf("the owners were %v, and are %v", before, after)
		}
		return down
	}},
}

func busiest(c *proctest.Cluster) *proctest.Node {
	name := slices.MaxFunc(c.Overview().Nodes, func(a, b monitor.Node) int { return a.Players - b.Players }).Node
	return c.Nodes[slices.IndexFunc(c.Nodes, func(n *proctest.Node) bool { return n.Name == name })]
}

func owners(c *proctest.Cluster) map[string]string {
	owners := map[string]string{}
	for _, shard := range c.Overview().Shards {
		owners[shard.Shard] = fmt.Sprint(shard.Node, " at epoch ", shard.Epoch)
	}
	return owners
}

func awaitTakeover(tb testing.TB, c *proctest.Cluster, n *proctest.Node) {
	tb.Helper()
	until(tb, n.Name+" is lost, and its shards run elsewhere", func() bool {
		return slices.ContainsFunc(c.Events(stats.NodeLost), func(e monitor.Event) bool { return e["node"] == n.Name }) &&
			!slices.ContainsFunc(c.Overview().Shards, func(s monitor.Shard) bool { return s.Node == n.Name })
	})
}

// live has bots play through an event, and checks its outcome. Times are only returned.
func (e event) live(tb testing.TB, c *proctest.Cluster, explorers, traders, walkers int) (bots.Report, time.Duration) {
	players := gather(tb, c.Watcher, c.URLs(), explorers, traders, walkers)
	down := e.happen(tb, c, players)
	players.awaitPlay(tb, c.Watcher)
	report := players.dismiss(tb)
	if e.planned && report.CommandsUnknown > 0 {
		tb.Errorf("%d commands have no known outcome, though nothing crashed", report.CommandsUnknown)
	}
	c.StopNodes()
	players.audit(tb, c.Store, 0)
	return report, down
}

func TestNobodyIsDroppedAndNothingConfirmedIsLost(t *testing.T) {
	t.Parallel()
	for _, e := range events {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			e.live(t, onSQLite(t, 3), 9, 6, 6)
		})
	}
}

// BenchmarkFailover reports the longest that any of 150 bots waited for a snapshot.
func BenchmarkFailover(b *testing.B) {
	for _, e := range events {
		b.Run(e.name, func(b *testing.B) {
			report, down := e.live(b, onPostgres(b, 3), 25, 25, 100)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(report.LongestGapMS, "longest-pause-ms")
			b.ReportMetric(float64(down.Milliseconds()), "nats-down-ms")
			b.ReportMetric(float64(report.Disconnects), "disconnects")
			b.ReportMetric(float64(report.CommandsUnknown), "commands-unknown")
		})
	}
}

func TestGoldIsExactAfterNodesAndWorkersAreKilledAndANodeIsPaused(t *testing.T) {
	t.Parallel()
	c := onPostgres(t, 3)
	c.AddWorker()
	players := gather(t, c.Watcher, c.URLs(), 6, 15, 3)

	killed := busiest(c)
	c.Workers[0].Kill()
	killed.Kill()
	awaitTakeover(t, c, killed)
	c.Workers[0].Start()
	killed.Start()
	players.awaitPlay(t, c.Watcher)

	paused := busiest(c)
	joins := strings.Count(paused.Log(), "joined the cluster")
	paused.Signal(syscall.SIGSTOP)
	c.Workers[1].Kill()
	awaitTakeover(t, c, paused)
	paused.Signal(syscall.SIGCONT)
	paused.AwaitLog("joined the cluster", joins+1)
	players.awaitPlay(t, c.Watcher)

	players.dismiss(t)
	c.StopNodes()
	players.audit(t, c.Store, 0)
}

func TestTheKeyIsRotatedWithNobodyDropped(t *testing.T) {
	t.Parallel()
	c := onSQLite(t, 2)
	players := gather(t, c.Watcher, c.URLs(), 6, 3, 3)
	old, err := os.ReadFile(c.KeyFile)
	check(t, err)
	fresh := run(t, "", proctest.Program(t, "waystone"), "keygen")
	for step, text := range []string{string(old) + fresh, fresh + string(old)} {
		check(t, os.WriteFile(c.KeyFile, []byte(text), 0o600))
		for _, n := range c.Nodes {
			n.AwaitLog("the key file has changed", step+1)
		}
	}
	// A change of members renews every resume ticket, which spares the wait for the old ones to expire.
	third := c.AddNode()
	players.awaitPlay(t, c.Watcher)
	check(t, os.WriteFile(c.KeyFile, []byte(fresh), 0o600))
	c.Nodes[1].AwaitLog("the key file has changed", 3)
	third.AwaitLog("the key file has changed", 1)

	c.Nodes[0].Stop()
	players.awaitPlay(t, c.Watcher)
	if report := players.dismiss(t); report.Resumes == 0 {
		t.Error("nobody used a ticket under the new key")
	}
	for _, n := range c.Nodes {
		if log := n.Log() + n.Output(); strings.Contains(log, strings.TrimSpace(fresh)) || strings.Contains(log, strings.TrimSpace(string(old))) {
			t.Errorf("%s has logged a key", n.Name)
		}
	}
}

func TestAFullNodeRefusesLoginsWithAReasonAndItsPlayersGoOn(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t, "--max-connections", "5")
	explorers := proctest.StartBots(t, c.URLs(), "explore", 5)
	until(t, "the node is full", func() bool { return c.Players("wilds") == 5 })

	response, err := http.Post(c.Nodes[0].URL+"/v1/login", "application/json", strings.NewReader(`{"guest":"late"}`))
	check(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	contains(t, response.Status+string(body), "503", "this node is full, with 5 connections")

	explorers.AwaitSaves(5)
	if report := explorers.Report(); report.Connected != 5 || report.Resumes > 0 {
		t.Errorf("play did not go on: %+v", report)
	}
}
