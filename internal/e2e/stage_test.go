//go:build unix

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	_ "github.com/waystone-engine/waystone/examples/frontier" // A change to the programs outdates cached results.
	"github.com/waystone-engine/waystone/internal/audit"
	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/proctest"
	_ "github.com/waystone-engine/waystone/internal/tool"
	_ "github.com/waystone-engine/waystone/internal/worker"
)

var (
	check = proctest.Check
	until = proctest.Until
)

func onSQLite(tb testing.TB, nodes int) *proctest.Cluster {
	return withNodes(proctest.Separate(tb, "127.0.0.1", 1, "sqlite:"+filepath.Join(tb.TempDir(), "world.db")), nodes)
}

func onPostgres(tb testing.TB, nodes int) *proctest.Cluster {
	return withNodes(proctest.Separate(tb, "127.0.0.1", 1, pgtest.New(tb).Database(tb)), nodes)
}

func withNodes(c *proctest.Cluster, nodes int) *proctest.Cluster {
	for range nodes {
		c.AddNode()
	}
	return c
}

// join logs a guest in, until the test ends.
func join(tb testing.TB, name string, urls ...string) *client.Client {
	tb.Helper()
	ctx, cancel := context.WithTimeout(tb.Context(), proctest.Patience)
	defer cancel()
	player, err := client.Connect(ctx, client.Options{URLs: urls, Guest: name})
	check(tb, err)
	tb.Cleanup(player.Close)
	return player
}

// crowd is bots that explore, trade and walk in arenas, all at once.
type crowd struct {
	explorers, traders, walkers *proctest.Bots
	inWilds, inArenas           int
}

func gather(tb testing.TB, w *proctest.Watcher, urls []string, explorers, traders, walkers int) *crowd {
	tb.Helper()
	c := &crowd{
		explorers: proctest.StartBots(tb, urls, "explore", explorers), traders: proctest.StartBots(tb, urls, "trade", traders),
		walkers: proctest.StartBots(tb, urls, "arena", walkers), inWilds: explorers + traders, inArenas: walkers,
	}
	c.awaitPlay(tb, w)
	return c
}

// awaitPlay waits until every bot is in its shard, and waypoints are being saved.
func (c *crowd) awaitPlay(tb testing.TB, w *proctest.Watcher) {
	tb.Helper()
	c.explorers.AwaitSaves(c.inWilds / 2)
	until(tb, "all bots play", func() bool { return w.Players("wilds") == c.inWilds && w.Players("arena") == c.inArenas })
	c.explorers.AwaitSaves(c.inWilds / 2)
}

// dismiss ends the play, checks that nobody was dropped, and adds up the reports.
func (c *crowd) dismiss(tb testing.TB) (sum bots.Report) {
	tb.Helper()
	// All stop at once, since stopping one takes time from the others.
	runs := []*proctest.Bots{c.explorers, c.traders, c.walkers}
	for _, run := range runs {
		run.Signal(os.Interrupt)
	}
	for _, run := range runs {
		report := run.AwaitReport()
		if report.Disconnects > 0 || report.Connected != report.Bots {
			tb.Errorf("%s: %d of %d are connected, after %d disconnects", run.Name, report.Connected, report.Bots, report.Disconnects)
		}
		sum.Disconnects, sum.Resumes = sum.Disconnects+report.Disconnects, sum.Resumes+report.Resumes
		sum.CommandsDone, sum.CommandsUnknown = sum.CommandsDone+report.CommandsDone, sum.CommandsUnknown+report.CommandsUnknown
		sum.WaypointsSaved, sum.LongestGapMS = sum.WaypointsSaved+report.WaypointsSaved, max(sum.LongestGapMS, report.LongestGapMS)
	}
	if sum.CommandsDone == 0 {
		tb.Error("nothing was traded")
	}
	return sum
}

// audit checks a database that nothing writes to any more.
func (c *crowd) audit(tb testing.TB, database string, addedGold int64) {
	tb.Helper()
	contents := proctest.Contents(tb, database)
	check(tb, errors.Join(audit.Gold(contents, addedGold), audit.Waypoints(contents, c.explorers.Journal().Saved), audit.Waypoints(contents, c.traders.Journal().Saved)))
}

func contains(tb testing.TB, text string, wanted ...string) {
	tb.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			tb.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func read(tb testing.TB, path ...string) string {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join(append([]string{proctest.Root(tb)}, path...)...))
	check(tb, err)
	return string(data)
}

// run runs a program in a folder until it ends, and returns its standard output.
func run(tb testing.TB, dir string, command ...string) string {
	tb.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(tb.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stderr = dir, &complaints
	output, err := cmd.Output()
	if err != nil {
		tb.Fatalf("%s: %v\n%s%s", strings.Join(command, " "), err, output, &complaints)
	}
	return string(output)
}
