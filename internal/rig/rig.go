// Package rig runs a whole cluster in one process, for tests on testing/synctest's virtual time. The
// nodes, actors, workers, SQL and clients are the real ones; only NATS and the network are simulated.
package rig

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/node"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
)

// Config describes a rig. Only Game is required.
type Config struct {
	// Game is what nodes run from now on, so a test may change it between them.
	Game *script.Game
	Seed uint64
	// Store is the database's URL. The default is one in memory.
	Store  string
	Limits node.Limits
	// Skew is how far ahead the clocks are of the nodes and workers that start from now on.
	Skew time.Duration
	// Recordings is a folder for the shards' recordings.
	Recordings string
	Logger     hclog.Logger
}

// Rig is a cluster and its network. It is a client.Network.
type Rig struct {
	Config
	Bus      *membus.Network
	Net      *simnet.Network
	Database *Database

	keys       *keys.Ring
	recordings *replay.Folder

	mu      sync.Mutex
	nodes   []*Node
	workers []*Worker
	started int
}

// New returns a rig with no node and no worker. Call it inside the bubble.
func New(config Config) (_ *Rig, err error) {
	if config.Logger == nil {
		config.Logger = hclog.NewNullLogger()
	}
	r := &Rig{Config: config, Bus: membus.New(config.Seed), Net: simnet.New(config.Seed), Database: &Database{turn: make(chan struct{}, 1)}}
	if r.keys, err = keys.Parse([]byte(keys.Generate())); err != nil {
		return nil, err
	}
	if config.Recordings != "" {
		if r.recordings, err = replay.OpenFolder(config.Recordings, config.Logger); err != nil {
			return nil, err
		}
	}
	if r.Database.Store, err = store.Open(context.Background(), cmp.Or(config.Store, store.Memory)); err != nil {
		return nil, err
	}
	return r, nil
}

// Close stops everything as a crash would, and lets the bubble's last timers run out.
func (r *Rig) Close() {
	for _, n := range r.Nodes() {
		n.Kill()
	}
	for _, w := range r.Workers() {
		w.Kill()
	}
	r.Bus.Close()
	time.Sleep(lastTimers)
	if r.recordings != nil {
		r.recordings.Wait()
	}
	_ = r.Database.Close() // Nothing is written any more.
}

// Nodes returns the nodes that run, oldest first.
func (r *Rig) Nodes() []*Node {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.nodes)
}

// Workers returns the workers that run, oldest first.
func (r *Rig) Workers() []*Worker {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.workers)
}

// Owner returns the node on which an actor runs, or nil.
func (r *Rig) Owner(actor string) *Node {
	for _, n := range slices.Backward(r.Nodes()) {
		if member, err := n.Cluster(); err == nil && !n.Paused() && slices.Contains(member.Hosted(), actor) {
			return n
		}
	}
	return nil
}

// Balancer is the URL of whichever ready node is the oldest. It has no UDP address of its own.
const Balancer = "http://balancer"

// DialUDP implements client.Network.
func (r *Rig) DialUDP(_ context.Context, address string) (io.ReadWriteCloser, error) {
	return r.Net.Dial(address)
}

// RoundTrip implements client.Network. It carries logins, but no WebSocket.
func (r *Rig) RoundTrip(request *http.Request) (*http.Response, error) {
	url := "http://" + request.URL.Host
	for _, n := range r.Nodes() {
		if !n.Paused() && (n.URL == url || url == Balancer && n.Ready() == nil) {
			request = request.Clone(request.Context())
			request.RemoteAddr = "10.255.0.1:1"
			recorder := httptest.NewRecorder()
			n.players.ServeHTTP(recorder, request)
			return recorder.Result(), nil
		}
	}
	return nil, fmt.Errorf("dial %s: %w", request.URL.Host, syscall.ECONNREFUSED)
}

func (r *Rig) number() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.started++
	return r.started
}
