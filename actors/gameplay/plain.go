package gameplay

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/cluster"
)

// PlainKind returns what a node needs to run a game's own Proto.Actor actors by name. They are not
// saved: when their node drains they stop, and start empty on another.
func PlainKind(producer actor.Producer) cluster.Kind {
	return cluster.Kind{New: func(lease *cluster.Lease) actor.Actor { return &plain{lease, producer()} }}
}

type plain struct {
	lease *cluster.Lease
	actor actor.Actor
}

func (p *plain) Receive(ctx actor.Context) {
	switch ctx.Message().(type) {
	case cluster.HandOver:
		p.lease.Hold()
	case cluster.Held:
		p.lease.Release()
	case cluster.Changed:
	default:
		p.actor.Receive(ctx)
	}
}
