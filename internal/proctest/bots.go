package proctest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/client/bots"
)

// Bots is a run of the bots program.
type Bots struct {
	*Process
	journal string
}

// StartBots has bots play until Report. They are named after their scenario unless the flags say otherwise.
func StartBots(tb testing.TB, urls []string, scenario string, count int, flags ...string) *Bots {
	tb.Helper()
	b := &Bots{journal: filepath.Join(tb.TempDir(), "journal")}
	command := []string{
		Program(tb, "bots"), "--url", strings.Join(urls, ","), "--scenario", scenario, "--count", strconv.Itoa(count),
		"--prefix", scenario + "-", "--duration", "0", "--json", "--journal", b.journal,
	}
	b.Process = New(tb, "bots "+scenario, append(command, flags...)...).Launch()
	return b
}

// Journal is what the bots were told: the waypoints of the wilds, by character.
type Journal struct {
	Spawned, Saved map[string][]int
	// Saves counts the waypoints in Saved.
	Saves int
}

// Journal reads what has been written so far.
func (b *Bots) Journal() Journal {
	b.tb.Helper()
	journal := Journal{Spawned: map[string][]int{}, Saved: map[string][]int{}}
	data, _ := os.ReadFile(b.journal) // The program may not have made it yet.
	for text := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var line struct {
			Event, Character string
			Waypoint         int
			Waypoints        map[string][]int
		}
		Check(b.tb, json.Unmarshal(text, &line))
		if line.Event == "spawned" {
			journal.Spawned[line.Character] = line.Waypoints["wilds"]
		} else {
			journal.Saved[line.Character] = append(journal.Saved[line.Character], line.Waypoint)
			journal.Saves++
		}
	}
	return journal
}

// AwaitSaves waits until the bots have heard of so many more saved waypoints.
func (b *Bots) AwaitSaves(more int) {
	b.tb.Helper()
	wanted := b.Journal().Saves + more
	b.await(fmt.Sprint("hear of ", more, " more saves"), func() bool { return b.Journal().Saves >= wanted })
}

// Report ends the run, and returns what the bots saw.
func (b *Bots) Report() bots.Report {
	b.tb.Helper()
	b.Signal(os.Interrupt)
	return b.AwaitReport()
}

// AwaitReport is Report for a run that ends by itself.
func (b *Bots) AwaitReport() (report bots.Report) {
	b.tb.Helper()
	Check(b.tb, b.Wait())
	Check(b.tb, json.Unmarshal([]byte(b.Output()), &report))
	return report
}
