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

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

// gateway implements assembly.Gateway, which describes its methods.
type gateway struct {
	config  assembly.GatewayConfig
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
func NewGateway(config assembly.GatewayConfig) assembly.Gateway {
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
	g := &gateway{
		config:      config,
		root:        config.Node.System().Root,
		origin:      time.Now(),
		connections: map[*connection]struct{}{},
		relays:      map[string]*relay{},
		door:        door{capacity: config.MaxConnections, characters: map[string]*visitor{}},
	}
	g.fallbacks.Store(&fallbacks{})
	g.lookout = g.spawn(actor.ReceiveFunc(g.watchCluster), "gateway")
	config.Node.Notify(g.lookout)
	return g
}

type noCork struct{}

func (noCork) Cork()   {}
func (noCork) Uncork() {}

func (g *gateway) mailbox(name string) mailbox.Options {
	return mailbox.Options{Limit: mailboxLimit, Stats: g.config.Stats, Name: name}
}

func (g *gateway) spawn(a actor.Actor, name string) *actor.PID {
	return g.root.Spawn(mailbox.Props(func() actor.Actor { return a }, g.mailbox(name)))
}

// Admit returns why the node takes no link for the ticket now, or nil if it would.
func (g *gateway) Admit(ticket keys.Ticket) *messages.Closed {
	isolated := g.config.Node.Isolated()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.refusal(time.Now(), ticket, isolated)
}

// refusal needs g.mu.
func (g *gateway) refusal(now time.Time, ticket keys.Ticket, isolated bool) *messages.Closed {
	closed, reason := g.door.refusal(now, ticket, len(g.connections), isolated)
	if closed != nil {
		g.config.Stats.LoginsRefused.WithLabelValues(reason).Inc()
	}
	return closed
}

// Accept starts a connection, unless Admit would now refuse it.
func (g *gateway) Accept(ticket keys.Ticket, hello *messages.Hello, to transport.Link) transport.Receiver {
	now, isolated := time.Now(), g.config.Node.Isolated()
	g.mu.Lock()
	if g.refusal(now, ticket, isolated) != nil {
		g.mu.Unlock()
		return nil
	}
	// The actor does nothing until it is sent something, so it can be spawned under the lock.
	c := newConnection(now, g, ticket, hello, to)
	c.pid = g.root.Spawn(c.seat.Props(c, g.mailbox("connection")))
	g.connections[c] = struct{}{}
	g.door.enter(now, ticket.Character)
	g.config.Stats.Connections.Inc()
	g.startSweeping()
	g.mu.Unlock()

	c.tell(sweep{})
	return c
}

// forget takes a connection off the books.
func (g *gateway) forget(c *connection) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.connections, c)
	g.door.leave(c.character.name)
	g.config.Stats.Connections.Dec()
}

func (g *gateway) Count() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.connections)
}

func (g *gateway) StopAccepting() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.door.shut = true
}

func (g *gateway) Redirect() {
	g.StopAccepting()
	g.pollMembers()
	g.redirecting.Store(true)
	g.broadcast(sweep{})
}

func (g *gateway) CloseAll(closed *messages.Closed) {
	g.StopAccepting()
	g.broadcast(dismissal{closed})
}

func (g *gateway) Close() {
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
func (g *gateway) Drained() { g.batches.flush() }

func (g *gateway) everyone() []*connection {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.connections))
}

func (g *gateway) broadcast(message any) {
	g.config.Corker.Cork()
	defer g.config.Corker.Uncork()
	for _, c := range g.everyone() {
		c.tell(message)
	}
}

// watchCluster passes the cluster's changes on to every relay and connection.
func (g *gateway) watchCluster(ctx actor.Context) {
	changed, ok := ctx.Message().(clustered.Changed)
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
