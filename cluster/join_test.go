package cluster

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

func withKeys(ids ...string) func(*clustered.Config) {
	return func(c *clustered.Config) { c.KeyIDs = func() []string { return ids } }
}

func TestJoinSaysWhyItIsRefused(t *testing.T) {
	for name, test := range map[string]struct {
		node   string
		adjust func(*clustered.Config)
		want   string
	}{
		"a live node's name":           {"a", func(*clustered.Config) {}, `live node already has the name "a"`},
		"another game":                 {"b", func(c *clustered.Config) { c.Game = "chess" }, `another game, "toys" and not "chess"`},
		"another key":                  {"b", withKeys("k2"), "another key"},
		"a sealing key that they lack": {"b", withKeys("k2", "k1"), "another key"},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, r *rig) {
				a := r.join("a")
				_, err := r.tryJoin(test.node, test.adjust)
				if !errors.Is(err, clustered.ErrRefused) || !strings.Contains(err.Error(), test.want) {
					t.Fatalf("got %v, want a refusal with %q", err, test.want)
				}
				wait(5 * time.Second)
				if a.isEvicted() || len(a.Members()) != 1 {
					t.Fatalf("the refused node disturbed the cluster: %v", a.Members())
				}
			})
		})
	}
}

func TestJoinRefusesNamesThatWouldChangeASubject(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		for _, name := range []string{"", "a.b", "a b", "*", ">", "a@b", "nöde", strings.Repeat("n", 64)} {
			if _, err := r.tryJoin(name); err == nil || !strings.Contains(err.Error(), "node name") {
				t.Errorf("node %q: got %v", name, err)
			}
		}
		if _, err := r.tryJoin("a", func(c *clustered.Config) { c.Subjects = "eu.west" }); err == nil || !strings.Contains(err.Error(), "cluster name") {
			t.Errorf("got %v", err)
		}
	})
}

func TestJoinFollowsAKeyRotation(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		var ids atomic.Pointer[[]string]
		ids.Store(&[]string{"k1"})
		r.join("a", func(c *clustered.Config) { c.KeyIDs = func() []string { return *ids.Load() } })
		ids.Store(&[]string{"k1", "k2"})
		wait(time.Second)
		if b := r.join("b", withKeys("k2", "k1")); len(b.Members()) != 2 {
			t.Fatalf("members are %v", b.Members())
		}
	})
}

func TestDeadNodesKeepNobodyOut(t *testing.T) {
	for name, test := range map[string]struct {
		node     string
		adjust   func(*clustered.Config)
		from, to time.Duration
	}{
		"its name, after its silence": {"a", func(*clustered.Config) {}, evictAfter, evictAfter + time.Second},
		"its successor, at once":      {"a", func(c *clustered.Config) { c.Succeeds = true }, 0, 50 * time.Millisecond},
		"another game":                {"b", func(c *clustered.Config) { c.Game = "chess" }, evictAfter, evictAfter + time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, r *rig) {
				old := r.join("a")
				r.put(old, "hero/ada")
				old.Close()

				began := time.Now()
				next := r.join(test.node, test.adjust)
				if took := time.Since(began); took < test.from || took > test.to {
					t.Errorf("joining took %v, want %v to %v", took, test.from, test.to)
				}
				r.put(next, "hero/ada")
				if joined := r.announced(stats.NodeJoined); len(joined) != 2 || next.Address() == old.Address() {
					t.Errorf("joined %v, as %s and %s", joined, old.Address(), next.Address())
				}
			})
		})
	}
}

func TestJoinReplacesJunkUnderItsName(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		if _, err := r.net.Endpoint("typist").Bucket("members").Swap(t.Context(), "a", []byte("oops"), 0); err != nil {
			t.Fatal(err)
		}
		if a := r.join("a"); len(a.Members()) != 1 {
			t.Fatalf("members are %v", a.Members())
		}
	})
}

func TestJoinGivesUpWithoutNATS(t *testing.T) {
	inBubble(t, func(t *testing.T, r *rig) {
		r.net.Outage()
		if _, err := r.tryJoin("a"); err == nil || errors.Is(err, clustered.ErrRefused) || !strings.Contains(err.Error(), "unreachable") {
			t.Fatalf("got %v", err)
		}
	})
}
