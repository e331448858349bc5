package cluster

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natstest"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

// These tests run on real NATS servers, and so on the real clock.

func (r *rig) joinOver(conn *natsbus.Conn, name string) *testNode {
	r.t.Helper()
	members, owners, err := conn.Buckets(r.t.Context(), "waystone")
	if err != nil {
		r.t.Fatal(err)
	}
	n, err := r.start(r.config(name, conn, members, owners))
	if err != nil {
		r.t.Fatal(err)
	}
	return &testNode{incarnation: n}
}

// settleIn waits until the nodes know each other, and starts a hero on each.
func (r *rig) settleIn(nodes ...*testNode) {
	r.t.Helper()
	for _, n := range nodes {
		natstest.Until(r.t, "all have met", func() bool { return len(n.Members()) == len(nodes) })
		n.tell("hero/"+n.Name(), 0)
		natstest.Until(r.t, "its hero starts", func() bool { return len(r.nodesOf("hero/"+n.Name())) == 1 })
	}
}

// wantUndisturbed checks, once any eviction would have been due, that every hero is where it began and takes mail.
func (r *rig) wantUndisturbed(nodes ...*testNode) {
	r.t.Helper()
	for _, pause := range []time.Duration{0, reconnectGrace + evictAfter} {
		due := time.Now().Add(pause)
		for _, n := range nodes {
			natstest.Until(r.t, "heartbeats commit", func() bool { return n.isEvicted() || n.members.view().at.After(due) })
		}
	}
	for i, n := range nodes {
		name := "hero/" + n.Name()
		if n.isEvicted() || len(n.Members()) != len(nodes) {
			r.t.Fatalf("%s has members %v, after %v", n.Name(), n.Members(), r.announced(stats.NodeLost))
		}
		nodes[(i+1)%len(nodes)].tell(name, 1)
		r.awaitNumber(name, 1)
		r.wantOn(name, n.Name())
	}
	r.with(func() {
		if slices.Max(slices.Collect(maps.Values(r.starts))) != 1 {
			r.t.Errorf("actors were started again: %v", r.starts)
		}
	})
}

func (r *rig) awaitNumber(name string, number uint64) {
	r.t.Helper()
	natstest.Until(r.t, name+" gets its mail", func() bool {
		return slices.ContainsFunc(r.receipts(name), func(got receipt) bool { return got.number == number })
	})
}

func TestRestartOfNATSEvictsNobodyAndMovesNothing(t *testing.T) {
	t.Parallel()
	server, r := natstest.New(t).Start(), newRig(t, 1)
	nodes := []*testNode{r.joinOver(server.Dial(), "a"), r.joinOver(server.Dial(), "b"), r.joinOver(server.Dial(), "c")}
	r.settleIn(nodes...)

	server.Stop()
	for _, n := range nodes {
		natstest.Until(t, "it has been silent for long enough to be evicted", func() bool {
			return n.Isolated() && time.Since(*n.members.committed.Load()) > evictAfter
		})
	}
	r.takeChanges()
	server.Start()

	r.wantUndisturbed(nodes...)
	changes := r.takeChanges()
	for _, n := range nodes {
		if got := changes[n.Name()]; !slices.Contains(got, clustered.Changed{}) {
			t.Errorf("%s got %v, want word that it is back", n.Name(), got)
		}
	}
}

func TestNodesFindOutThatNATSLostItsStorageAndJoinAfresh(t *testing.T) {
	t.Parallel()
	server, r := natstest.New(t).Start(), newRig(t, 1)
	one, other := server.Dial(), server.Dial()
	a, b := r.joinOver(one, "a"), r.joinOver(other, "b")
	r.settleIn(a, b)

	server.Stop()
	server.Wipe()
	server.Start()
	var fresh []*testNode
	for _, old := range []*testNode{a, b} {
		natstest.Next(t, old.Evicted())
		old.Close()
		natstest.Until(t, "its hero stops", func() bool { return len(r.nodesOf("hero/"+old.Name())) == 0 })
		n, err := r.start(old.config) // The buckets are those that it had.
		if err != nil {
			t.Fatal(err)
		}
		fresh = append(fresh, &testNode{incarnation: n})
	}
	r.settleIn(fresh...)
	fresh[0].tell("hero/b", 1)
	r.awaitNumber("hero/b", 1)
	r.wantNoneDoubled()
}

func TestNodesOutlastOneOfThreeNATSServers(t *testing.T) {
	t.Parallel()
	servers, r := natstest.NewCluster(t), newRig(t, 1)
	for _, s := range servers {
		s.Start()
	}
	nodes := []*testNode{r.joinOver(servers[0].Dial(), "a"), r.joinOver(servers[1].Dial(), "b"), r.joinOver(servers[2].Dial(), "c")}
	r.settleIn(nodes...)

	leader := -1
	natstest.Until(t, "the members bucket has a leader", func() bool {
		leader = slices.IndexFunc(servers, func(s *natstest.Server) bool { return s.NATS().JetStreamIsStreamLeader("$G", "KV_waystone_members") })
		return leader >= 0
	})
	servers[leader].Stop()
	r.wantUndisturbed(nodes...)

	stop := nodes[2].stream(5*time.Millisecond, "hero/a")
	natstest.Until(t, "the move", func() bool { return nodes[0].Move(t.Context(), "hero/a", "b") == nil || len(nodes[0].Hosted()) == 0 })
	natstest.Until(t, "it runs again", func() bool { return slices.Equal(r.nodesOf("hero/a"), []string{"b"}) })
	last := stop()
	r.awaitNumber("hero/a", last)
	r.wantStream("hero/a", "c", last)
	r.wantNoneDoubled()
}

func TestMailOverMaxPayloadCrossesNATS(t *testing.T) {
	t.Parallel()
	server, r := natstest.New(t).Start(), newRig(t, 1)
	a, b := r.joinOver(server.Dial(), "a"), r.joinOver(server.Dial(), "b")
	r.settleIn(a, b)
	const size = 3 << 20
	a.System().Root.Send(clustered.Named("hero/b"), &blip{make([]byte, size)})
	r.awaitNumber("hero/b", size)
}
