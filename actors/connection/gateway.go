package connection

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/cluster"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

// Config is what a Gateway needs. All but Node and Keys may be left zero.
type Config struct {
	// Node must know the codecs of frames and inputs.
	Node   *cluster.Node
	Keys   *keys.Ring
	Corker transport.Corker
	Stats  *stats.Node
	Logger hclog.Logger

	// Rewind prices claims. It must be one that rewind.NewBudget takes.
	Rewind rewind.Policy
	// CommandsPerSecond is what each client may keep up. The default is 60.
	CommandsPerSecond float64
	// BytesPerSecond is each client's budget for snapshots. The default is 32,000.
	BytesPerSecond int
	// MaxConnections is where new logins are refused. The default is 10,000.
	MaxConnections int
	// NoRewind judges every claim at the newest tick, for comparison.
	NoRewind bool
}

// Gateway is the connections of one incarnation of a node. It is a transport.Acceptor and a
// transport.Drainer, and is safe for concurrent use.
type Gateway struct {
	config  Config
	root    *actor.RootContext
	lookout *actor.PID
	origin  time.Time // of alarms
	batches batches

	isolated, redirecting atomic.Bool
	fallbacks             atomic.Pointer[fallbacks]

	// mu is never held while sending to a connection, which may run on the sender's goroutine.
	mu          sync.Mutex
	connections map[*connection]struct{}
	relays      map[string]*relay
	door        door
	sweeper     sweeper
	closed      bool
}

// NewGateway returns a gateway that accepts links. Close it before its node.
func NewGateway(config Config) *Gateway {
	config.Rewind = cmp.Or(config.Rewind, rewind.DefaultPolicy())
	config.CommandsPerSecond = cmp.Or(max(0, config.CommandsPerSecond), defaultCommandsPerSecond)
	config.BytesPerSecond = cmp.Or(max(0, config.BytesPerSecond), defaultBytesPerSecond)
	config.MaxConnections = cmp.Or(max(0, config.MaxConnections), defaultMaxConnections)
	if config.Corker == nil {
		config.Corker = noCork{}
	}
	if config.Stats == nil {
		config.Stats = stats.NewNode()
	}
	if config.Logger == nil {
		config.Logger = hclog.NewNullLogger()
	}
	g := &Gateway{
		config:      config,
		root:        config.Node.System().Root,
		origin:      time.Now(),
		connections: map[*connection]struct{}{},
		relays:      map[string]*relay{},
		door:        door{capacity: config.MaxConnections, characters: map[string]*visitor{}},
	}
	g.fallbacks.Store(&fallbacks{})
	g.lookout = g.spawn(actor.ReceiveFunc(g.watchCluster), "gateway", false)
	config.Node.Notify(g.lookout)
	return g
}

type noCork struct{}

func (noCork) Cork()   {}
func (noCork) Uncork() {}

func (g *Gateway) spawn(a actor.Actor, name string, inline bool) *actor.PID {
	options := mailbox.Options{Limit: mailboxLimit, Inline: inline, Stats: g.config.Stats, Name: name}
	return g.root.Spawn(mailbox.Props(func() actor.Actor { return a }, options))
}

// Admit returns why the node takes no link for the ticket now, or nil if it would.
func (g *Gateway) Admit(ticket keys.Ticket) *messages.Closed {
	isolated := g.config.Node.Isolated()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal(time.Now(), ticket, isolated)
}

// refusal needs g.mu.
func (g *Gateway) refusal(now time.Time, ticket keys.Ticket, isolated bool) *messages.Closed {
	closed, reason := g.door.refusal(now, ticket, len(g.connections), isolated)
	if closed != nil {
		g.config.Stats.LoginsRefused.WithLabelValues(reason).Inc()
	}
	return closed
}

// Accept starts a connection, unless Admit would now refuse it.
func (g *Gateway) Accept(ticket keys.Ticket, hello *messages.Hello, to transport.Link) transport.Receiver {
	now, isolated := time.Now(), g.config.Node.Isolated()
	g.mu.Lock()
	if g.refusal(now, ticket, isolated) != nil {
		g.mu.Unlock()
		return nil
	}
	// The actor does nothing until it is sent something, so it can be spawned under the lock.
	c := newConnection(now, g, ticket, hello, to)
	c.pid = g.spawn(c, "connection", true)
	g.connections[c] = struct{}{}
	g.door.enter(now, ticket.Character)
	g.config.Stats.Connections.Inc()
	g.startSweeping()
	g.mu.Unlock()

	c.tell(sweep{})
	return c
}

// forget takes a connection off the books.
func (g *Gateway) forget(c *connection) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.connections, c)
	g.door.leave(c.character.name)
	g.config.Stats.Connections.Dec()
}

// Count is the number of connections, with those that are saying their last words.
func (g *Gateway) Count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.connections)
}

// StopAccepting refuses every link from now on. Those who are connected play on.
func (g *Gateway) StopAccepting() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.door.shut = true
}

// Redirect stops accepting, and asks every client to resume elsewhere until it has.
func (g *Gateway) Redirect() {
	g.StopAccepting()
	g.pollMembers()
	g.redirecting.Store(true)
	g.broadcast(sweep{})
}

// CloseAll stops accepting, tells every client why its login ends, and logs it out. Count reaches
// zero within about a second.
func (g *Gateway) CloseAll(closed *messages.Closed) {
	g.StopAccepting()
	g.broadcast(dismissal{closed})
}

// Close drops every connection with no word to its client or its character, as a crash would.
func (g *Gateway) Close() {
	g.mu.Lock()
	if g.closed {
		g.mu.Unlock()
		return
	}
	g.closed, g.door.shut = true, true
	g.sweeper.stop()
	relays := g.relays
	g.relays = nil
	g.mu.Unlock()

	for _, r := range relays {
		r.gone.Store(true)
		g.root.Stop(r.pid)
	}
	for _, c := range g.everyone() {
		c.drop()
	}
	g.root.Stop(g.lookout)
}

// Drained sends the inputs that the transport's last round of packets has brought.
func (g *Gateway) Drained() { g.batches.flush() }

func (g *Gateway) everyone() []*connection {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.connections))
}

func (g *Gateway) broadcast(message any) {
	g.config.Corker.Cork()
	defer g.config.Corker.Uncork()
	for _, c := range g.everyone() {
		c.tell(message)
	}
}

// watchCluster passes the cluster's changes on to every relay and connection.
func (g *Gateway) watchCluster(ctx actor.Context) {
	changed, ok := ctx.Message().(cluster.Changed)
	if !ok {
		return
	}
	g.isolated.Store(changed.Isolated)
	g.pollMembers()
	g.mu.Lock()
	for _, r := range g.relays {
		r.tell(changed)
	}
	g.mu.Unlock()
	g.broadcast(changed)
}
