package proctest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/store"
)

// Node is a shard process.
type Node struct {
	*Process
	// URL is for players and Admin for operators.
	URL, Admin string
}

// NewNode returns a node with free ports on a host, which has not started.
func NewNode(tb testing.TB, name, host string, flags ...string) *Node {
	tb.Helper()
	players, admin := porttest.Address(tb, host), porttest.Address(tb, host)
	command := []string{Program(tb, "shard"), "--node", name, "--udp", porttest.Address(tb, host), "--http", players, "--admin", admin}
	n := &Node{Process: New(tb, name, append(command, flags...)...), URL: "http://" + players, Admin: "http://" + admin}
	n.Probe = n.Admin + "/readyz"
	return n
}

// Server is a nats-server process.
type Server struct {
	*Process
	URL, Storage string
}

// Cluster is the processes of one world.
type Cluster struct {
	*Watcher
	// NATS has the URLs of the servers, and Store that of the database.
	NATS, Store, KeyFile string

	Servers []*Server
	Workers []*Process
	Nodes   []*Node

	tb testing.TB
}

// Embedded starts one node that runs its own NATS and SQLite.
func Embedded(tb testing.TB, flags ...string) *Cluster {
	tb.Helper()
	data, listen := tb.TempDir(), porttest.Address(tb, "127.0.0.1")
	n := NewNode(tb, "first", "127.0.0.1", append([]string{"--data", data, "--nats-listen", listen}, flags...)...)
	n.Start()
	c := &Cluster{NATS: "nats://" + listen, Store: "sqlite:" + filepath.Join(data, "world.db"), KeyFile: filepath.Join(data, "key"), Nodes: []*Node{n}, tb: tb}
	c.Watcher = Watch(tb, c.NATS)
	return c
}

// Separate starts NATS servers on a host, and a worker for a database. It has no node yet.
func Separate(tb testing.TB, host string, servers int, database string) *Cluster {
	tb.Helper()
	c := &Cluster{Store: database, KeyFile: filepath.Join(tb.TempDir(), "key"), tb: tb}
	Check(tb, os.WriteFile(c.KeyFile, []byte(keys.Generate()+"\n"), 0o600))
	var urls, routes []string
	for range servers {
		routes = append(routes, "nats://"+porttest.Address(tb, "127.0.0.1"))
	}
	for i := range servers {
		name, listen, health := fmt.Sprint("nats-", i), porttest.Address(tb, host), porttest.Address(tb, host)
		s := &Server{URL: "nats://" + listen, Storage: tb.TempDir()}
		s.Process = New(tb, name, Program(tb, "nats-server"), "--name", name, "--jetstream", "--store_dir", s.Storage,
			"--addr", host, "--port", strings.TrimPrefix(listen, host+":"), "--http_port", strings.TrimPrefix(health, host+":"))
		if s.Probe = "http://" + health + "/healthz"; servers > 1 {
			s.Command = append(s.Command, "--cluster_name", "test", "--cluster", routes[i], "--routes", strings.Join(routes, ","))
		}
		s.Launch()
		c.Servers, urls = append(c.Servers, s), append(urls, s.URL)
	}
	for _, s := range c.Servers {
		s.AwaitReady()
	}
	c.NATS = strings.Join(urls, ",")
	c.Watcher = Watch(tb, c.NATS)
	c.AddWorker()
	return c
}

// AddWorker starts another persist-worker.
func (c *Cluster) AddWorker() *Process {
	c.tb.Helper()
	name, admin := fmt.Sprint("worker-", len(c.Workers)+1), porttest.Address(c.tb, "127.0.0.1")
	w := New(c.tb, name, Program(c.tb, "persist-worker"), "--name", name, "--nats", c.NATS, "--store", c.Store, "--admin", admin)
	w.Probe = "http://" + admin + "/readyz"
	w.Start()
	c.Workers = append(c.Workers, w)
	return w
}

// NewNode adds a node on a host that takes guests, and does not start it.
func (c *Cluster) NewNode(host string, flags ...string) *Node {
	c.tb.Helper()
	flags = append([]string{"--nats", c.NATS, "--key-file", c.KeyFile, "--guests"}, flags...)
	n := NewNode(c.tb, fmt.Sprint("node-", len(c.Nodes)+1), host, flags...)
	c.Nodes = append(c.Nodes, n)
	return n
}

// AddNode starts another node on loopback.
func (c *Cluster) AddNode(flags ...string) *Node {
	c.tb.Helper()
	n := c.NewNode("127.0.0.1", flags...)
	n.Start()
	return n
}

// URLs are where players log in.
func (c *Cluster) URLs() (urls []string) {
	for _, n := range c.Nodes {
		urls = append(urls, n.URL)
	}
	return urls
}

// Tool runs a command of the waystone program on the cluster, and returns what it printed.
func (c *Cluster) Tool(args ...string) (string, error) {
	c.tb.Helper()
	tool := New(c.tb, "waystone "+args[0], append([]string{Program(c.tb, "waystone"), "--nats", c.NATS}, args...)...)
	err := tool.Launch().Wait()
	return tool.Output() + tool.Log(), err
}

// StopNodes drains the nodes, the oldest last, and fails the test unless each has saved everything.
func (c *Cluster) StopNodes() {
	c.tb.Helper()
	for _, n := range slices.Backward(c.Nodes) {
		if !n.Exited() {
			n.Stop()
		}
	}
}

// Contents reads a database. In PostgreSQL the tables agree only while nothing writes.
func Contents(tb testing.TB, url string) *store.Contents {
	tb.Helper()
	database, err := store.Open(tb.Context(), url)
	Check(tb, err)
	defer database.Close()
	contents, err := database.Contents(tb.Context())
	Check(tb, err)
	return contents
}
