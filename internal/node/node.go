// Package node puts a node together from its actors, its cluster and its transports, and takes it
// through joining, being evicted and draining. It opens no socket itself, so tests run it on
// simulated ones.
package node

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/login"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport/udp"
	"github.com/waystone-engine/waystone/internal/transport/ws"
	"github.com/waystone-engine/waystone/messages"
)

// Config is what a node runs on.
type Config struct {
	Game     *script.Game
	Name     string
	Subjects messages.Subjects

	Bus             bus.Bus
	Members, Owners bus.Bucket
	Keys            *keys.Ring
	// Succeeds says that a member with this name is dead.
	Succeeds bool

	// Socket is the node's to close.
	Socket udp.Socket
	// UDP and HTTP are what clients are told to dial.
	UDP, HTTP string
	Login     login.Options
	Limits    Limits
	// Recordings may be nil.
	Recordings *replay.Folder
	// Clock is what characters, shards and gameplay actors take for the time.
	Clock func() time.Time

	Stats  *stats.Node
	Logger hclog.Logger
}

// Limits are an operator's bounds on connections. Zero is the default.
type Limits struct {
	MaxConnections, BytesPerSecond int
	NoRewind                       bool
}

// Node is a running node.
type Node struct {
	config Config
	udp    *udp.Server
	ws     *ws.Server
	login  *login.Handler

	// current is nil between an eviction and the next join.
	current  atomic.Pointer[incarnation]
	draining atomic.Bool

	stopWatching context.CancelFunc
	watching     sync.WaitGroup
	closing      sync.Once
}

// Start joins the cluster and takes players.
func Start(ctx context.Context, config Config) (_ *Node, err error) {
	config.Login.Origins = withLocalOrigins(config.Login.Origins, config.HTTP)
	n := &Node{config: config, stopWatching: func() {}}
	n.udp = udp.Serve(config.Socket, udp.Config{Keys: config.Keys, Acceptor: door{n}, Stats: config.Stats, Logger: config.Logger})
	n.ws = ws.Handler(ws.Config{
		Keys: config.Keys, Acceptor: door{n}, Stats: config.Stats, Logger: config.Logger,
		Origins: config.Login.Origins, ClientAddress: n.config.Login.ClientAddress,
	})
	n.login, err = login.New(login.Config{
		Options: config.Login, Keys: config.Keys, Stats: config.Stats, Logger: config.Logger,
		Addresses: func() []string { return []string{config.UDP} }, Refuse: door{n}.refuseLogin,
		Authenticate: config.Game.Authenticate, Admit: config.Game.Admit,
	})
	if err == nil {
		err = n.join(ctx, config.Succeeds)
	}
	if err != nil {
		n.Close()
		return nil, err
	}
	ctx, n.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	n.watching.Go(func() { n.watch(ctx) })
	return n, nil
}

// Players returns the routes of the players' HTTP port.
func (n *Node) Players() http.Handler {
	routes := http.NewServeMux()
	routes.Handle(login.Path, n.login)
	routes.Handle(ws.Pattern, n.ws)
	if page := n.config.Game.Page; page != nil {
		routes.Handle("/", http.FileServerFS(page))
	}
	return routes
}

// Errors of a node that takes no players.
var (
	errDraining  = errors.New("the node is draining")
	errRejoining = errors.New("the node is joining the cluster again")
	errIsolated  = errors.New("the node cannot reach NATS")
)

// Ready says why the node takes no players, if it does not.
func (n *Node) Ready() error {
	switch current := n.current.Load(); {
	case n.draining.Load():
		return errDraining
	case current == nil:
		return errRejoining
	case current.cluster.Isolated():
		return errIsolated
	}
	return nil
}

// Cluster returns the node's present membership.
func (n *Node) Cluster() (clustered.Node, error) {
	if current := n.current.Load(); current != nil {
		return current.cluster, nil
	}
	return nil, errRejoining
}

// watch joins afresh after each eviction, and follows the key file.
func (n *Node) watch(ctx context.Context) {
	reload := time.NewTicker(keysEvery)
	defer reload.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-reload.C:
			n.reloadKeys()
		case <-n.current.Load().cluster.Evicted():
			n.config.Logger.Warn("no longer a member of the cluster: dropping all actors and joining afresh")
			n.current.Swap(nil).close()
			n.rejoin(ctx)
		}
	}
}

func (n *Node) rejoin(ctx context.Context) {
	for ctx.Err() == nil {
		attempt, cancel := context.WithTimeout(ctx, joinTimeout)
		err := n.join(attempt, false)
		cancel()
		if err == nil {
			return
		}
		n.config.Logger.Warn("cannot join yet", "error", err)
		n.reloadKeys()
		pause(ctx, rejoinEvery)
	}
}

func (n *Node) reloadKeys() {
	switch changed, err := n.config.Keys.Reload(); {
	case err != nil:
		n.config.Logger.Error("keeping the old keys", "error", err)
	case changed:
		n.config.Logger.Info("the key file has changed", "keys", n.config.Keys.IDs())
	}
}

// Close stops the node at once, with no save and no word to anyone, as a crash would.
func (n *Node) Close() {
	n.closing.Do(func() {
		n.stopWatching()
		n.watching.Wait()
		if current := n.current.Swap(nil); current != nil {
			current.close()
		}
		n.udp.Close()
		n.ws.Close()
		if n.login != nil {
			n.login.Close()
		}
	})
}

// pause waits for a time, and reports whether the context lasted.
func pause(ctx context.Context, wait time.Duration) bool {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
