// Package mailbox owns how an actor's messages wait and on which goroutine they run. It stands in
// for Proto.Actor's mailbox, dispatcher and supervision: the queue is bounded, a message costs no
// allocation, nothing spins, and a panic stops the actor instead of restarting it empty.
package mailbox

import (
	"cmp"
	"fmt"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/stats"
)

// Options shape an actor's mailbox.
type Options struct {
	// Limit is how many messages may wait. Past it, new ones are dropped and counted.
	Limit int
	// Inline runs an idle actor on the goroutine that sends to it or spawns it, so that goroutine
	// must hold no lock that the actor takes. Otherwise each wake-up starts a goroutine.
	Inline bool
	// Stats may be nil.
	Stats *stats.Node
	// Name stands for the actor in the report of a panic. The default is its Go type.
	Name string
}

// Essential marks a message that a full mailbox still takes, such as a timer's. Its sender keeps the
// number of them bounded.
type Essential interface{ Essential() }

// Lazy marks a message that waits until another wakes the actor, or until the mailbox is half full.
type Lazy interface{ Lazy() }

// Props describes an actor with this package's mailbox. After a panic, the actor gets only Stopping
// and Stopped.
func Props(producer func() actor.Actor, o Options) *actor.Props {
	return props(producer, o, func() *box { return &box{} })
}

func props(producer func() actor.Actor, o Options, empty func() *box) *actor.Props {
	o.Limit = cmp.Or(o.Limit, defaultLimit)
	return actor.PropsFromProducer(
		func() actor.Actor { return &guard{actor: producer(), options: &o} },
		actor.WithMailbox(func() actor.Mailbox {
			b := empty()
			b.options = &o
			return b
		}),
	)
}

// guard catches a panic inside Receive. Caught any further out, one in Stopping would leave the
// actor registered for ever.
type guard struct {
	actor   actor.Actor
	options *Options
	failed  bool
	stopped bool
}

func (g *guard) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case *actor.Stopping:
	case *actor.Stopped:
		g.stopped = true
	default:
		if g.failed {
			return
		}
	}
	defer g.catch(ctx)
	g.actor.Receive(ctx)
}

// catch must be deferred.
func (g *guard) catch(ctx actor.Context) {
	if reason := recover(); reason != nil {
		g.fail(ctx, reason)
	}
}

func (g *guard) fail(ctx actor.Context, reason any) {
	g.failed = true
	name := cmp.Or(g.options.Name, fmt.Sprintf("%T", g.actor))
	ctx.Logger().Error("an actor panicked and is stopped", "actor", name, "panic", fmt.Sprint(reason), "stack", string(debug.Stack()))
	if figures := g.options.Stats; figures != nil {
		figures.Panics.Inc()
		figures.Events.Announce(stats.Panicked, stats.Fields{"actor": name})
	}
	if !g.stopped {
		ctx.Stop(ctx.Self())
	}
}
