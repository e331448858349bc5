package simulation

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/script"
)

var (
	seeds = flag.Uint64("seeds", 24, "how many seeds to run")
	first = flag.Uint64("first", 1, "the first of them")
)

const (
	players  = 5
	playTime = 30 * time.Second
	// patience is how long a mended cluster has to catch up. It covers the backoff of wake-ups, and skewed timers.
	patience = 5 * time.Minute
	// realPatience is far more real time than a seed needs, even under the race detector.
	realPatience = 90 * time.Second
	maxFailures  = 3
)

// run is one seed.
type run struct {
	*rig.Rig
	// calm says that nothing crashes, so that the promises of a planned stop apply.
	calm   bool
	random *rand.Rand
	checks *checks
	logger hclog.Logger

	mu      sync.Mutex
	history strings.Builder
	claimed map[*rig.Node]bool
}

func (r *run) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.history.Write(line)
}

func TestThePromisesHoldUnderSeededFaults(t *testing.T) {
	var failures atomic.Int64
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			if t.Parallel(); failures.Load() >= maxFailures {
				t.Skip("enough seeds have failed")
			}
			defer time.AfterFunc(realPatience, func() { panic(fmt.Sprint("seed ", seed, " spins, and its virtual time stands still")) }).Stop()
			defer func() {
				if t.Failed() {
					failures.Add(1)
				}
			}()
			var recordings string
			if seed%8 == 1 {
				recordings = t.TempDir()
			}
			synctest.Test(t, func(t *testing.T) { simulate(t, seed, recordings) })
			checkReplays(t, recordings)
		})
	}
}

func simulate(t *testing.T, seed uint64, recordings string) {
	r := &run{calm: seed%4 == 0, random: rand.New(rand.NewPCG(seed, 1)), claimed: map[*rig.Node]bool{}}
	r.logger = hclog.New(&hclog.LoggerOptions{Output: r, TimeFormat: "04:05.000"})
	r.checks = newChecks(t, r)
	game, err := (*script.Declaration)(newGame(r.checks.stepped)).Finish()
	r.checks.must(err)
	r.Rig, err = rig.New(rig.Config{Game: game, Seed: seed, Recordings: recordings, Logger: r.logger})
	r.checks.must(err)
	defer func() {
		if r.Close(); t.Failed() {
			t.Logf("run it again with: go test ./internal/simulation -seeds 1 -first %d -count 20\n%s", seed, &r.history)
		}
	}()
	r.Database.Witness = r.checks.committed
	r.replenish()

	all := make([]*player, players)
	for i := range all {
		all[i] = newPlayer(r, i)
		defer all[i].logOut()
		if !all[i].logIn() {
			t.Fatal("a player cannot log in to a sound cluster")
		}
	}
	var busy sync.WaitGroup
	end := time.Now().Add(playTime)
	for _, p := range all {
		busy.Go(func() { p.play(end) })
	}
	r.misbehave(end)
	r.mend()
	busy.Wait()

	for _, p := range all {
		p.awaiting.Wait()
		r.until(p.name+" can save again", p.canSave)
		r.until(p.name+"'s waypoints are all saved", p.allSaved)
	}
	r.until("every post has been taken", func() bool { return len(r.checks.contents().Posts) == 0 })
	for _, p := range all {
		p.logOut()
	}
	for _, n := range r.Nodes() {
		if err := n.Stop(); err != nil {
			t.Errorf("%s cannot stop in a mended cluster: %v", n.Name, err)
		}
	}
	r.checks.atEnd()
}

func (r *run) until(what string, isTrue func() bool) {
	for end := time.Now().Add(patience); !isTrue(); time.Sleep(time.Second) {
		if time.Now().After(end) {
			r.checks.Errorf("the cluster is mended, but it waited in vain until %s", what)
			return
		}
	}
}
