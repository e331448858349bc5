package connection

import (
	"time"

	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// screen is the state of a client's snapshots.
type screen struct {
	encoder snapshot.Encoder
	budget  snapshot.Budget

	interval   time.Duration // of the shard's ticks
	shownAt    time.Time
	frameBy    time.Time // until then, a frame is coming soon enough to wait for
	blindAt    time.Time // when to ask the character why no frame has come
	queuedView uint32    // the last view that the link has taken
	crashedRun uint64    // the newest run that has caused an Attach
}

// moveTo takes the character's place, which may be the same as before, and watches its shard.
func (c *connection) moveTo(place *messages.Place) {
	if c.views.move(place) {
		rate := max(1, place.GetScene().GetTickRate())
		c.screen.interval, c.screen.crashedRun = time.Second/time.Duration(rate), 0
		c.inputs.perSecond = inputsPerTick * float64(rate)
	}
	if r := c.relay; r == nil || r.name != place.Shard || r.gone.Load() {
		c.unfollow()
		c.relay = c.gateway.follow(place.Shard, c)
	}
}

func (c *connection) unfollow() {
	if c.relay != nil {
		c.gateway.unfollow(c.relay, c)
		c.relay = nil
	}
}

// checkSight asks the character where it is, if frames have stopped.
func (c *connection) checkSight() {
	b := &c.character
	if b.asking || c.now.Before(c.screen.blindAt) {
		return
	}
	b.asking, b.retry = true, backoff{}
	if !b.placed {
		c.unfollow()
	}
}

// show sends the client its snapshot of a frame, if the frame is for it.
func (c *connection) show(s *showing) {
	c.now = later(c.now, s.at)
	if s.relay != c.relay {
		return
	}
	frame := s.frame
	switch c.views.see(frame.Run, frame.Epoch, frame.Tick, frame.Find(c.views.own.entity) != nil) {
	case frameIgnored:
	case frameOfNewRun:
		if frame.Run > c.screen.crashedRun {
			c.screen.crashedRun = frame.Run
			c.reattach()
		}
	case frameOfNewView:
		c.openView(frame)
		c.sendSnapshot(frame)
	case frameOfView:
		c.sendSnapshot(frame)
	}
}

// openView sends View in a packet of its own, because a client reads a packet's snapshot before its
// messages, and would miss the first.
func (c *connection) openView(frame *snapshot.Frame) {
	view := c.views.announce(frame.Node)
	c.screen.encoder.Reset(view.Number, view.Entity, view.Scene)
	c.say(&messages.ToClient{Body: &messages.ToClient_View{View: view}})
	if c.queueBacklog() {
		c.write(nil, 0)
	}
}

func (c *connection) sendSnapshot(frame *snapshot.Frame) {
	s := &c.screen
	s.budget.Refill(c.now.Sub(s.shownAt), c.endpoint.Loss())
	s.shownAt, s.blindAt, s.frameBy = c.now, c.now.Add(max(blindInterval, blindTicks*s.interval)), time.Time{}
	room := c.endpoint.Room(c.now)
	if room == 0 || c.ending != nil {
		return
	}
	scratch := borrow()
	defer packets.Put(scratch)
	body, note := s.encoder.Encode(scratch.bytes[:0], frame, room, s.budget.Available())
	if uint16(c.endpoint.Confirmed()) != uint16(c.views.number) {
		note = 0 // The client confirms a snapshot of a view that it has not heard of, but drops it.
	}
	if len(body) > 0 && c.write(body, note) {
		s.budget.Spend(len(body))
		if s.interval <= maxRide {
			s.frameBy = c.now.Add(2 * s.interval)
		}
	}
}

func (c *connection) sight() sight {
	return sight{
		view: c.views.current(), newest: float64(c.views.tick), scene: c.views.shown.GetScene(),
		roundTrip: c.endpoint.RoundTrip(), jitter: c.endpoint.Jitter(),
	}
}
