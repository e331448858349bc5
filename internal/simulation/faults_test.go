package simulation

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

const (
	wantedNodes, wantedWorkers = 3, 2
	maxSkew                    = 30 * time.Second
)

// A fault begins at once, and returns what ends it. It returns nil if it cannot happen now.
type fault struct {
	name  string
	calm  bool
	begin func(r *run, n *rig.Node) (end func())
}

func nothing() {}

var faults = []fault{
	{"drain", true, func(r *run, n *rig.Node) func() {
		if r.calm && len(r.Nodes()) < wantedNodes {
			return nil
		}
		stopped := make(chan error, 1)
		go func() { stopped <- n.Stop() }()
		return func() { r.checks.stopped(n.Name, <-stopped) }
	}},
	{"move an actor", true, func(r *run, n *rig.Node) func() {
		member, err := n.Cluster()
		if err != nil || len(member.Hosted()) == 0 {
			return nil
		}
		actor, to := pick(r.random, member.Hosted()), pick(r.random, member.Members()).Name
		ctx, cancel := context.WithCancel(context.Background())
		go func() { _ = member.Move(ctx, actor, to) }()
		return cancel
	}},
	{"mistreat messages", true, func(r *run, _ *rig.Node) func() {
		f := membus.Faults{
			Drop: r.chance(0.2), Repeat: r.chance(0.2), Reorder: r.chance(0.3), StaleReads: r.chance(0.5),
			Delay: r.upTo(20 * time.Millisecond), Jitter: r.upTo(30 * time.Millisecond),
		}
		if !r.calm {
			f.LostWrites, f.LostReplies = r.chance(0.2), r.chance(0.2)
		}
		r.Bus.SetFaults(f)
		return func() { r.Bus.SetFaults(membus.Faults{}) }
	}},
	{"mistreat packets", true, func(r *run, _ *rig.Node) func() {
		r.Net.SetFaults(simnet.Faults{Loss: r.chance(0.3), Repeat: r.chance(0.2), Delay: r.upTo(80 * time.Millisecond), Jitter: r.upTo(80 * time.Millisecond)})
		return func() { r.Net.SetFaults(simnet.Faults{}) }
	}},
	{"fail commits", true, func(r *run, _ *rig.Node) func() {
		roll, before, after, slow := dice(r.random.Uint64()), r.chance(0.3), r.chance(0.3), r.upTo(400*time.Millisecond)
		r.Database.SetFaults(func([]*messages.StoreRequest) rig.Fault {
			return rig.Fault{Before: roll() < before, After: roll() < after, Delay: time.Duration(roll() * float64(slow))}
		})
		return func() { r.Database.SetFaults(nil) }
	}},
	{"kill a worker", true, func(r *run, _ *rig.Node) func() {
		pick(r.random, r.Workers()).Kill()
		return nothing
	}},
	{"kill", false, func(_ *run, n *rig.Node) func() {
		n.Kill()
		return nothing
	}},
	{"pause", false, func(_ *run, n *rig.Node) func() {
		n.Pause()
		return n.Continue
	}},
	{"cut off", false, func(_ *run, n *rig.Node) func() { return n.Endpoint.Cut() }},
	{"crash an actor", false, func(r *run, n *rig.Node) func() {
		member, err := n.Cluster()
		if err != nil || len(member.Hosted()) == 0 {
			return nil
		}
		member.Crash(pick(r.random, member.Hosted()))
		return nothing
	}},
	{"hold writes back, then kill", false, func(r *run, n *rig.Node) func() {
		roll, longest := dice(r.random.Uint64()), r.upTo(12*time.Second)
		r.Bus.SetFilter(func(from string, m bus.Message) (verdict membus.Verdict) {
			if from == n.Name && m.Subject == messages.DefaultSubjects.Store() && roll() < 0.6 {
				verdict.Delay = time.Duration(roll() * float64(longest))
			}
			return verdict
		})
		return func() {
			n.Kill()
			r.Bus.SetFilter(nil)
		}
	}},
	{"stop NATS", false, func(r *run, _ *rig.Node) func() { return r.Bus.Outage() }},
	{"wipe NATS", false, func(r *run, _ *rig.Node) func() {
		r.Bus.Wipe()
		return nothing
	}},
	{"stop the database", false, func(r *run, _ *rig.Node) func() {
		r.Database.SetDown(true)
		return func() { r.Database.SetDown(false) }
	}},
}

// misbehave has faults overlap until a time, and returns when all have ended.
func (r *run) misbehave(end time.Time) {
	var lasting sync.WaitGroup
	for ; time.Now().Before(end); time.Sleep(r.upTo(3 * time.Second)) {
		r.replenish()
		f, n, length := pick(r.random, faults), r.claimNode(), r.upTo(8*time.Second)
		if n == nil {
			continue
		}
		var undo func()
		if f.calm || !r.calm {
			undo = f.begin(r, n)
		}
		if undo == nil {
			r.release(n)
			continue
		}
		r.logger.Info("FAULT", "what", f.name, "node", n.Name, "for", length.Round(time.Millisecond))
		lasting.Go(func() {
			time.Sleep(length)
			undo()
			r.release(n)
		})
		if r.calm && f.name == "drain" { // Two at once could leave the players nowhere to go.
			r.until(n.Name+" has stopped", func() bool { return !slices.Contains(r.Nodes(), n) })
		}
	}
	lasting.Wait()
}

// claimNode picks one that no other fault has.
func (r *run) claimNode() *rig.Node {
	nodes := r.Nodes()
	r.mu.Lock()
	defer r.mu.Unlock()
	if nodes = slices.DeleteFunc(nodes, func(n *rig.Node) bool { return r.claimed[n] }); len(nodes) == 0 {
		return nil
	}
	n := pick(r.random, nodes)
	r.claimed[n] = true
	return n
}

func (r *run) release(n *rig.Node) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.claimed, n)
}

// replenish replaces what has stopped, with clocks of its own. A node may fail to join.
func (r *run) replenish() {
	for range wantedWorkers - len(r.Workers()) {
		r.Skew = r.upTo(2*maxSkew) - maxSkew
		_, err := r.AddWorker()
		r.checks.must(err)
	}
	for range wantedNodes - len(r.Nodes()) {
		r.Skew = r.upTo(2*maxSkew) - maxSkew
		if n, err := r.AddNode(); err == nil {
			r.logger.Info("started", "node", n.Name, "skew", r.Skew.Round(time.Millisecond))
		}
	}
}

func (r *run) mend() {
	r.logger.Info("MENDED")
	r.until("there are enough nodes", func() bool {
		r.replenish()
		return len(r.Nodes()) == wantedNodes
	})
}

func (r *run) chance(most float64) float64 { return r.random.Float64() * most }

func (r *run) upTo(most time.Duration) time.Duration {
	return time.Duration(r.random.Int64N(int64(most)))
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

// dice returns random fractions for any goroutine.
func dice(seed uint64) func() float64 {
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(seed, 0))
	return func() float64 {
		mu.Lock()
		defer mu.Unlock()
		return random.Float64()
	}
}
