//go:build chaos

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

var (
	chaosTime = flag.Duration("chaos", 10*time.Minute, "how long TestChaos does harm")
	chaosSeed = flag.Uint64("chaos-seed", 1, "the seed of its faults")
)

// hub is the address of NATS and the bots. Each node has a network namespace of its own, on a bridge.
const hub = "10.77.0.1"

type chaos struct {
	*proctest.Cluster
	t        *testing.T
	random   *rand.Rand
	postgres *pgtest.Server
	disk     string
}

// A harm is undone by the time it returns.
var harms = []struct {
	name string
	do   func(c *chaos)
}{
	{"kill NATS's leader", func(c *chaos) { c.crash(c.leader().Process) }},
	{"wipe one NATS server", func(c *chaos) { c.wipe(c.Servers[c.random.IntN(3)]) }},
	{"wipe all of NATS", func(c *chaos) { c.wipe(c.Servers...) }},
	{"crash PostgreSQL", func(c *chaos) {
		c.postgres.Stop(c.t)
		c.linger()
		c.postgres.Start(c.t)
	}},
	{"fill the database's disk", (*chaos).fillDisk},
	{"cut a node off", func(c *chaos) {
		name := c.node().Name
		run(c.t, "", "ip", "link", "set", name, "down")
		c.linger()
		run(c.t, "", "ip", "link", "set", name, "up")
	}},
	{"cut a node off from NATS alone", func(c *chaos) {
		inside := []string{"ip", "netns", "exec", c.node().Name, "nft"}
		run(c.t, "", append(inside, "add table ip cut; add chain ip cut out { type filter hook output priority 0; }; add rule ip cut out tcp dport 10000-29999 drop")...)
		c.linger()
		run(c.t, "", append(inside, "delete table ip cut")...)
	}},
	{"kill a node", func(c *chaos) { c.crash(c.node().Process) }},
	{"kill a worker", func(c *chaos) { c.crash(c.Workers[c.random.IntN(2)]) }},
	{"pause a node", func(c *chaos) {
		n := c.node()
		n.Signal(syscall.SIGSTOP)
		c.linger()
		n.Signal(syscall.SIGCONT)
	}},
	{"drain a node", func(c *chaos) {
		n := c.node()
		n.Stop()
		n.Start()
	}},
}

// TestChaos starts itself again in new network and mount namespaces, so that all that it sets up
// ends with its processes.
func TestChaos(t *testing.T) {
	if os.Getenv("INSIDE_CHAOS") == "" {
		for _, name := range []string{"ip", "nft"} {
			if _, err := exec.LookPath(name); err != nil {
				t.Fatalf("%v: install iproute2 and nftables", err)
			}
		}
		for _, name := range []string{"shard", "persist-worker", "bots", "nats-server"} {
			proctest.Program(t, name) // There is no network inside.
		}
		inside := exec.CommandContext(t.Context(), os.Args[0], os.Args[1:]...)
		inside.Env, inside.Stdout, inside.Stderr = append(os.Environ(), "INSIDE_CHAOS=1"), os.Stdout, os.Stderr
		inside.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
		if err := inside.Start(); err != nil {
			t.Fatalf("%v (making namespaces needs root)", err)
		}
		check(t, inside.Wait())
		return
	}

	c := newChaos(t)
	players := gather(t, c.Watcher, c.URLs(), 12, 20, 8)
	for end := time.Now().Add(*chaosTime); time.Now().Before(end); {
		for _, i := range c.random.Perm(len(harms)) {
			if time.Now().After(end) {
				break
			}
			began := time.Now()
			harms[i].do(c)
			mended := time.Now()
			for _, n := range c.Nodes {
				n.AwaitReady()
			}
			players.awaitPlay(t, c.Watcher)
			t.Logf("%s: for %.0f s, and all played again %.0f s later", harms[i].name, mended.Sub(began).Seconds(), time.Since(mended).Seconds())
		}
	}
	report := players.dismiss(t)
	c.StopNodes()
	players.audit(t, c.Store, 0)
	t.Logf("%d waypoints saved, %d commands done, %d unknown, %d resumes", report.WaypointsSaved, report.CommandsDone, report.CommandsUnknown, report.Resumes)
}

func newChaos(t *testing.T) *chaos {
	c := &chaos{t: t, random: rand.New(rand.NewPCG(*chaosSeed, 0)), disk: "/run/disk"}
	shell := func(script string) { run(t, "", "sh", "-ec", script) }
	shell("mount -t tmpfs tmpfs /run; mkdir /run/disk; mount -t tmpfs -o size=256m,mode=1777 tmpfs /run/disk; " +
		"ip link set lo up; ip link add hub type bridge; ip addr add " + hub + "/24 dev hub; ip link set hub up")
	elsewhere := filepath.Dir(t.TempDir())
	t.Setenv("TMPDIR", c.disk)
	c.postgres = pgtest.New(t)
	t.Setenv("TMPDIR", elsewhere)

	c.Cluster = proctest.Separate(t, hub, 3, c.postgres.Database(t))
	c.AddWorker()
	for i := range 3 {
		host := fmt.Sprint("10.77.0.", 11+i)
		n := c.NewNode(host)
		shell(fmt.Sprintf("ip netns add %[1]s; ip link add %[1]s type veth peer name eth0 netns %[1]s; ip link set %[1]s master hub up; "+
			"ip -n %[1]s addr add %[2]s/24 dev eth0; ip -n %[1]s link set eth0 up", n.Name, host))
		n.Command = append([]string{"ip", "netns", "exec", n.Name}, n.Command...)
		n.Start()
	}
	return c
}

// linger lets a harm last from well under a lease to well over it.
func (c *chaos) linger() { time.Sleep(time.Duration(500+c.random.IntN(9000)) * time.Millisecond) }

func (c *chaos) node() *proctest.Node { return c.Nodes[c.random.IntN(len(c.Nodes))] }

func (c *chaos) crash(p *proctest.Process) {
	p.Kill()
	c.linger()
	p.Start()
}

// leader is the server that takes the heartbeats.
func (c *chaos) leader() *proctest.Server {
	var info struct{ Cluster struct{ Leader string } }
	until(c.t, "the members bucket has a leader", func() bool {
		reply, err := c.Conn.Request("$JS.API.STREAM.INFO.KV_waystone_members", nil, time.Second)
		return err == nil && json.Unmarshal(reply.Data, &info) == nil && info.Cluster.Leader != ""
	})
	return c.Servers[slices.IndexFunc(c.Servers, func(s *proctest.Server) bool { return s.Name == info.Cluster.Leader })]
}

func (c *chaos) wipe(servers ...*proctest.Server) {
	for _, s := range servers {
		s.Kill()
		check(c.t, os.RemoveAll(s.Storage))
	}
	c.linger()
	for _, s := range servers {
		s.Launch()
	}
	for _, s := range servers {
		s.AwaitReady()
	}
}

// fillDisk also uses up the log that PostgreSQL has in hand, which makes it stop.
func (c *chaos) fillDisk() {
	conn, err := pgx.Connect(c.t.Context(), c.Store)
	check(c.t, err)
	defer conn.Close(context.Background())
	filler := filepath.Join(c.disk, "filler")
	if err := os.WriteFile(filler, make([]byte, 256<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		c.t.Fatalf("the disk is not full: %v", err)
	}
	c.linger()
	until(c.t, "PostgreSQL has no room for its log", func() bool {
		_, err := conn.Exec(c.t.Context(), "SELECT pg_switch_wal()")
		return err != nil
	})
	c.linger()
	check(c.t, os.Remove(filler))
	c.postgres.Stop(c.t)
	c.postgres.Start(c.t)
}
