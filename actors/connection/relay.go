package connection

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// relay is the actor that brings one shard's frames to this node's connections. It has its own
// goroutine while it works, so that no shard's tick pays for snapshots.
type relay struct {
	swept
	name   string
	shard  *actor.PID
	inputs batch

	// viewers and changed are guarded by the gateway's mutex.
	viewers map[*connection]struct{}
	changed bool

	audience       []*connection // the actor's copy of viewers
	newest         *snapshot.Frame
	unshown        bool
	heard, watched time.Time
}

// showing is a frame on its way to a relay's connections, which all share it.
type showing struct {
	relay *relay
	frame *snapshot.Frame
	at    time.Time
}

// showNewest follows the frames that are already in a relay's mailbox, so that it skips all but one.
type showNewest struct{}

// retire tells a relay that its last connection has gone.
type retire struct{}

func (showNewest) Essential() {}
func (retire) Essential()     {}

// follow adds a connection to a shard's relay, which it starts if need be. It returns nil once the
// gateway is closed.
func (g *gateway) follow(shard string, c *connection) *relay {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	r := g.relays[shard]
	if r == nil {
		r = &relay{name: shard, shard: clustered.Named(messages.KindShard + "/" + shard), viewers: map[*connection]struct{}{}}
		r.gateway = g
		r.pid = g.spawn(r, "relay")
		r.tell(sweep{})
		g.relays[shard] = r
	}
	r.viewers[c], r.changed = struct{}{}, true
	return r
}

// unfollow takes a connection from a relay, and stops a relay that has none left.
func (g *gateway) unfollow(r *relay, c *connection) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(r.viewers, c)
	r.changed = true
	if len(r.viewers) == 0 && g.relays[r.name] == r {
		delete(g.relays, r.name)
		r.tell(retire{})
	}
}

// Receive implements actor.Actor.
func (r *relay) Receive(ctx actor.Context) {
	if r.gone.Load() {
		return
	}
	switch msg := ctx.Message().(type) {
	case *snapshot.Frame:
		r.take(msg)
	case showNewest:
		r.show()
	case sweep:
		r.keepWatching(time.Now())
	case clustered.Changed:
		r.watch(time.Now())
	case retire:
		ctx.Send(r.shard, &messages.Watch{Relay: clustered.PeerOf(r.pid), Stop: true})
		ctx.Stop(ctx.Self())
	case *actor.Stopped:
		r.stopped()
	}
}

func (r *relay) take(frame *snapshot.Frame) {
	if old := r.newest; old != nil && cmp.Or(cmp.Compare(frame.Epoch, old.Epoch), cmp.Compare(frame.Tick, old.Tick)) <= 0 {
		return
	}
	r.newest = frame
	if !r.unshown {
		r.unshown = true
		r.tell(showNewest{})
	}
}

// show runs the connections, on several cores if there are enough of both.
func (r *relay) show() {
	g := r.gateway
	r.unshown, r.heard = false, time.Now()
	r.wakeAt(r.watchDue())
	g.mu.Lock()
	if r.changed {
		clear(r.audience)
		r.audience, r.changed = slices.AppendSeq(r.audience[:0], maps.Keys(r.viewers)), false
	}
	g.mu.Unlock()

	s := &showing{relay: r, frame: r.newest, at: r.heard}
	parts := len(r.audience) / minViewersPerCore
	if parts > 1 {
		parts = min(parts, runtime.GOMAXPROCS(0))
	}
	if parts <= 1 {
		s.showTo(r.audience)
		return
	}
	var all sync.WaitGroup
	for part := range slices.Chunk(r.audience, (len(r.audience)+parts-1)/parts) {
		all.Go(func() { s.showTo(part) })
	}
	all.Wait()
}

func (s *showing) showTo(audience []*connection) {
	corker := s.relay.gateway.config.Corker
	corker.Cork()
	defer corker.Uncork()
	for batch := range slices.Chunk(audience, fetchedTogether) {
		for _, c := range batch {
			c.span().Fetch()
		}
		for _, c := range batch {
			c.footprint.Fetch()
		}
		for _, c := range batch {
			c.hand(s)
		}
	}
}

// watchDue is when the next Watch goes: after a second, or sooner once frames are missing.
func (r *relay) watchDue() time.Time {
	return earlier(r.watched.Add(watchInterval), later(r.watched, r.heard).Add(firstRetry))
}

func (r *relay) keepWatching(now time.Time) {
	if !now.Before(r.watchDue()) {
		r.watch(now)
	}
}

func (r *relay) watch(now time.Time) {
	r.watched = now
	r.wakeAt(r.watchDue())
	r.gateway.root.Send(r.shard, &messages.Watch{Relay: clustered.PeerOf(r.pid)})
}

// stopped makes way for a new relay, in case this one has panicked. Its connections miss their
// frames, attach again, and follow that one.
func (r *relay) stopped() {
	g := r.gateway
	r.gone.Store(true)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.relays[r.name] == r {
		delete(g.relays, r.name)
	}
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
