//go:build unix

package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/waystone-engine/waystone/internal/audit"
	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

// exploreAndCrash has bots explore under loss until a crash, and looks for all that they heard was saved.
func exploreAndCrash(t *testing.T, c *proctest.Cluster, crash, restart func()) {
	const count = 20
	before := proctest.StartBots(t, c.URLs(), "explore", count, "--loss", "0.2")
	before.AwaitSaves(3 * count)
	crash()
	before.Kill()
	saved := before.Journal().Saved
	check(t, audit.Waypoints(proctest.Contents(t, c.Store), saved))

	restart()
	after := proctest.StartBots(t, c.URLs(), "explore", count, "--loss", "0.2")
	until(t, "all have spawned again", func() bool { return len(after.Journal().Spawned) == count })
	spawned := after.Journal().Spawned
	for character, waypoints := range saved {
		for _, waypoint := range waypoints {
			if !slices.Contains(spawned[character], waypoint) {
				t.Errorf("%s spawned without its saved waypoint %d", character, waypoint)
			}
		}
	}
}

func TestSavedWaypointsSurviveKillingAnEmbeddedNode(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t)
	exploreAndCrash(t, c, c.Nodes[0].Kill, c.Nodes[0].Start)
}

func TestSavedWaypointsSurviveKillingANodeAndItsWorker(t *testing.T) {
	t.Parallel()
	c := onPostgres(t, 1)
	node, worker := c.Nodes[0], c.Workers[0]
	exploreAndCrash(t, c, func() { worker.Kill(); node.Kill() }, func() { worker.Start(); node.Start() })
}

func TestWhilePostgreSQLIsDownPlayGoesOnAndNothingIsReportedSaved(t *testing.T) {
	t.Parallel()
	database := pgtest.New(t)
	c := withNodes(proctest.Separate(t, "127.0.0.1", 1, database.Database(t)), 1)
	explorers := proctest.StartBots(t, c.URLs(), "explore", 10)
	explorers.AwaitSaves(20)
	waited := func(ms float64) func() bool {
		return func() bool { nodes := c.Overview().Nodes; return len(nodes) > 0 && nodes[0].OldestDirtyPageMs > ms }
	}

	database.Stop(t)
	until(t, "a page has waited for a second", waited(1000))
	saves := explorers.Journal().Saves
	until(t, "it has waited for four", waited(4000))
	if now := explorers.Journal().Saves; now != saves {
		t.Errorf("%d waypoints were reported saved with no database", now-saves)
	}
	if status, _ := proctest.Get(c.Workers[0].Probe); status != http.StatusServiceUnavailable {
		t.Errorf("the worker's readiness is %d", status)
	}

	database.Start(t)
	until(t, "no page waits", func() bool { return !waited(1000)() })
	explorers.AwaitSaves(10)
	if report := explorers.Report(); report.Disconnects+report.Resumes > 0 {
		t.Errorf("play did not go on: %+v", report)
	}
	c.StopNodes()
	check(t, audit.Waypoints(proctest.Contents(t, c.Store), explorers.Journal().Saved))
}

func TestBotsPlayOverIPv6AndOverWebSockets(t *testing.T) {
	t.Parallel()
	c := onSQLite(t, 0)
	c.NewNode("::1").Start()
	for _, transport := range []string{"udp", "websocket"} {
		explorers := proctest.StartBots(t, c.URLs(), "explore", 5, "--transport", transport, "--prefix", transport)
		explorers.AwaitSaves(10)
		if report := explorers.Report(); report.Connected != 5 || report.SnapshotsPerSecond == 0 {
			t.Errorf("%s: %+v", transport, report)
		}
	}
}
