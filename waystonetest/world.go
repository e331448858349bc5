// Package waystonetest runs a game in a test: in one process, with no sockets, on the virtual time
// of testing/synctest. The nodes, the saving and the clients are the real ones.
//
// Time passes only while the test waits, as in [World.Advance] or time.Sleep. A method that cannot
// do its job fails the test, so call them from the test's own goroutine.
package waystonetest

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/world"
)

const (
	// patience is how much virtual time a wait may take.
	patience = time.Minute
	// pollEvery is how often a wait looks.
	pollEvery = 10 * time.Millisecond
)

// World is a running game: one node at first, a persistence worker and an empty database.
type World struct {
	t       *testing.T
	rig     *rig.Rig
	players []*Player
}

// An Option changes how [Run] starts a world.
type Option struct{ apply func(*rig.Config) }

// Seed chooses which packets [World.SetNetwork] loses, and the bots' random numbers.
func Seed(seed uint64) Option { return Option{func(c *rig.Config) { c.Seed = seed }} }

// RecordTo has every shard record itself in a folder, as --record does. The files are whole when [Run] returns.
func RecordTo(dir string) Option { return Option{func(c *rig.Config) { c.Recordings = dir }} }

// Run starts a game, calls test, and stops the game. The nodes' warnings and the game's own log
// lines go to the test's log.
func Run[C proto.Message](t *testing.T, game *waystone.Game[C], test func(t *testing.T, w *World), options ...Option) {
	t.Helper()
	config := rig.Config{Game: finish(t, game)}
	for _, option := range options {
		option.apply(&config)
	}
	synctest.Test(t, func(t *testing.T) {
		config.Logger = hclog.New(&hclog.LoggerOptions{Output: t.Output(), TimeFormat: "04:05.000", Exclude: isRoutine})
		w := &World{t: t}
		var err error
		w.rig, err = rig.New(config)
		w.must(err)
		defer w.close()
		_, err = w.rig.AddWorker()
		w.must(err)
		w.addNode()
		test(t, w)
	})
}

func finish[C proto.Message](t testing.TB, game *waystone.Game[C]) *script.Game {
	t.Helper()
	declared, err := (*script.Declaration)(game).Finish()
	if err != nil {
		t.Fatal(err)
	}
	return declared
}

func isRoutine(level hclog.Level, message string, _ ...any) bool {
	return level < hclog.Warn && message != script.GameLog
}

func (w *World) close() {
	w.rig.Logger.SetLevel(hclog.Off) // The nodes would warn of their own end.
	for _, p := range w.players {
		p.Close()
	}
	w.rig.Close()
}

func (w *World) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// Advance lets time pass.
func (w *World) Advance(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// Until lets time pass until something is true, for a minute at most. what names it in the failure.
func (w *World) Until(what string, isTrue func() bool) {
	w.t.Helper()
	for end := time.Now().Add(patience); !isTrue(); w.Advance(pollEvery) {
		if time.Now().After(end) {
			w.t.Fatalf("waited %v in vain until %s", patience, what)
		}
	}
}

// SetNetwork has a share of all players' packets lost, and the rest delayed, each way.
func (w *World) SetNetwork(loss float64, latency time.Duration) {
	w.rig.Net.SetFaults(simnet.Faults{Loss: loss, Delay: latency})
}

// Bots has bots play a scenario, logs them out, and returns what they saw.
func (w *World) Bots(scenario bots.Scenario, count int, duration time.Duration) bots.Report {
	w.t.Helper()
	report, err := bots.Run(w.t.Context(), bots.Config{
		URLs: []string{rig.Balancer}, Count: count, Duration: duration, Seed: w.rig.Seed, Network: w.rig,
	}, scenario)
	w.must(err)
	return report
}

// Saved reads an actor's state, or a character's sheet, as the database has it: what a crash would
// leave. It reports whether there is any. A change is saved within a second, or for a shard, at
// its next checkpoint.
func (w *World) Saved(actor world.Address, into proto.Message) bool {
	w.t.Helper()
	found, err := w.rig.Database.Saved(string(actor), into)
	w.must(err)
	return found
}

// Crash drops all that a running actor has not saved, and loads it again.
func (w *World) Crash(actor world.Address) {
	w.t.Helper()
	member, err := w.owner(actor).Cluster()
	w.must(err)
	member.Crash(string(actor))
	synctest.Wait()
}

// Move hands a running actor to another node, which it starts if there is only one.
func (w *World) Move(actor world.Address) {
	w.t.Helper()
	from := w.owner(actor)
	others := slices.DeleteFunc(w.rig.Nodes(), func(n *rig.Node) bool { return n == from })
	if len(others) == 0 {
		others = append(others, w.addNode())
	}
	member, err := from.Cluster()
	w.must(err)
	w.Until("the nodes know each other", func() bool { return len(member.Members()) == len(w.rig.Nodes()) })
	ctx, cancel := context.WithTimeout(w.t.Context(), patience)
	defer cancel()
	w.must(member.Move(ctx, string(actor), others[0].Name))
	w.Until(string(actor)+" runs again", func() bool { return w.rig.Owner(string(actor)) == others[0] })
}

// Kill ends every node as kill -9 would, and starts a new one. Players resume by themselves.
func (w *World) Kill() {
	w.t.Helper()
	for _, n := range w.rig.Nodes() {
		n.Kill()
	}
	w.addNode()
}

// Deploy is a rolling update: it starts a node with another build of the game, and drains the
// others. Use it to test upgrade hooks.
func Deploy[C proto.Message](w *World, game *waystone.Game[C]) {
	w.t.Helper()
	w.rig.Game = finish(w.t, game)
	old := w.rig.Nodes()
	w.addNode()
	for _, n := range old {
		w.must(n.Stop())
	}
}

func (w *World) addNode() *rig.Node {
	w.t.Helper()
	n, err := w.rig.AddNode()
	w.must(err)
	return n
}

func (w *World) owner(actor world.Address) *rig.Node {
	w.t.Helper()
	synctest.Wait()
	n := w.rig.Owner(string(actor))
	if n == nil {
		w.t.Fatalf("%s is not running: send it something first", actor)
	}
	return n
}
