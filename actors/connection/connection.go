package connection

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/prefetch"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
)

// connection is the actor of one client's link.
type connection struct {
	swept
	seat mailbox.Seat
	now  time.Time // of the message in hand

	// The link.
	client     transport.Link
	footprint  prefetch.Footprint   // of client
	backlog    []*messages.ToClient // waits for room in the endpoint
	work       bucket
	unanswered int // packets read since one was written
	opened     time.Time
	sampleAt   time.Time

	// The character.
	character binding
	limiter   limiter
	held      held
	cursor    cursor
	escape    escape
	ending    *ending // nil until the connection is over

	// The shard.
	relay     *relay // nil while there is no shard to watch
	views     views
	screen    screen
	lastInput uint32
	inputs    bucket

	// It comes last, so that its ring of sent packets is outside the connection's footprint.
	endpoint link.Endpoint
}

func newConnection(now time.Time, g *gateway, ticket keys.Ticket, hello *messages.Hello, client transport.Link) *connection {
	c := &connection{
		now:       now,
		client:    client,
		footprint: prefetch.FootprintOf(client),
		work:      fullBucket(now, workPerSecond, workBurst),
		opened:    now,
		sampleAt:  now.Add(sampleInterval),
		character: binding{
			pid:  clustered.Named(messages.KindCharacter + "/" + ticket.Character),
			name: ticket.Character, account: ticket.Account, login: ticket.Login, link: hello.GetLink(), asking: true,
		},
		limiter: newLimiter(now, g.config.CommandsPerSecond, g.config.Rewind, g.config.NoRewind),
		cursor:  cursorAt(hello.GetReceived()),
		views:   views{visit: hello.GetVisit(), epoch: hello.GetEpoch()},
		screen:  screen{budget: snapshot.NewBudget(g.config.BytesPerSecond)},
		inputs:  fullBucket(now, 0, inputBurst),
	}
	c.gateway = g
	return c
}

// Receive implements actor.Actor.
func (c *connection) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *actor.Started, *actor.Stopping:
	case *actor.Stopped:
		c.stopped()
	default:
		c.handle(msg)
	}
}

func (c *connection) handle(message any) {
	if !c.gone.Load() {
		c.route(message)
		c.flush()
		c.setAlarm()
	}
}

// hand is tell for the messages of every tick, packets and frames. It skips the PID if the actor is idle.
func (c *connection) hand(message any) {
	if !c.seat.Enter() {
		c.tell(message)
		return
	}
	defer c.seat.Leave()
	c.handle(message)
}

// Footprint is for the transport to fetch ahead of a packet.
func (c *connection) Footprint() prefetch.Footprint { return prefetch.Footprint{c.span()} }

func (c *connection) span() prefetch.Span { return prefetch.Of(c).Without(link.RingSize) }

func (c *connection) route(message any) {
	if s, ok := message.(*showing); ok {
		c.show(s)
		return
	}
	c.now = time.Now()
	switch msg := message.(type) {
	case *packet:
		c.read(msg)
	case sweep:
		c.doChores()
	case *messages.Attached:
		c.attached(msg)
	case *messages.Deliver:
		c.deliver(msg)
	case *messages.Probe:
		c.reattach()
	case clustered.Changed:
		c.held.hurry()
		c.reattach()
	case *messages.Ended:
		c.ended(msg.Closed)
	case dismissal:
		c.close(msg.closed)
	case linkLost:
		c.leave(false)
	}
}

// doChores does all that waits for a time and not for a message.
func (c *connection) doChores() {
	heard := later(c.opened, c.endpoint.LastHeard())
	switch {
	case c.ending != nil:
		c.windDown()
	case c.now.Sub(heard) >= silenceTimeout:
		c.close(unavailable("nothing has arrived from the client for " + silenceTimeout.String()))
	case !c.character.welcomed && c.now.Sub(c.opened) >= attachTimeout:
		c.close(unavailable("the character did not answer in " + attachTimeout.String() + ": its node or the database may be down"))
	case !c.character.welcomed:
		c.attach()
	default:
		c.checkSight()
		c.attach()
		c.submit()
		c.keepEscapeOpen()
		c.sample()
	}
}

// setAlarm spares a connection in steady play all sweeps but one a second.
func (c *connection) setAlarm() {
	if c.ending != nil || c.character.asking {
		c.wakeAt(c.now)
		return
	}
	c.wakeAt(c.held.nextDue(earlier(c.sampleAt, c.screen.frameBy)))
}

func (c *connection) sample() {
	if c.now.Before(c.sampleAt) {
		return
	}
	c.sampleAt = c.now.Add(sampleInterval)
	figures := c.gateway.config.Stats
	figures.RoundTrip.Observe(c.endpoint.RoundTrip().Seconds())
	figures.Loss.Observe(c.endpoint.Loss())
}
