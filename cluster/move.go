package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

// handOver is one request that an actor go. Its methods take a nil receiver as no request.
type handOver struct {
	// to is the address that it should go to, or "" for wherever suits.
	to string
	// load is the actor's load when it was asked.
	load int
	// heard is set once the actor has had its HandOver.
	heard   bool
	outcome chan error
}

func (h *handOver) target() string {
	if h == nil {
		return ""
	}
	return h.to
}

func (h *handOver) deliberate() uint64 {
	if h.target() == "" {
		return 0
	}
	return 1
}

func (h *handOver) end(outcome error) {
	if h != nil {
		h.outcome <- outcome
	}
}

// ask needs the route's lock, and no hand-over under way.
func (l *lease) ask(to string) *handOver {
	l.handOver = &handOver{to: to, load: l.load, outcome: make(chan error, 1)}
	l.post(clustered.HandOver{})
	return l.handOver
}

func (n *incarnation) Move(ctx context.Context, name, toNode string) error {
	if err := n.move(ctx, name, toNode); err != nil {
		return fmt.Errorf("cannot move %q to node %q: %w", name, toNode, err)
	}
	return nil
}

func (n *incarnation) move(ctx context.Context, name, toNode string) error {
	l := n.leaseOf(name)
	if l == nil {
		return fmt.Errorf("it does not run on node %q", n.Name())
	}
	if toNode == n.Name() {
		return nil
	}
	if err := n.members.refresh(ctx); err != nil {
		return fmt.Errorf("the members cannot be read: %w", err)
	}
	current := n.members.view()
	switch target, ok := current.named(toNode); {
	case !ok:
		return errors.New("the cluster has no such node")
	case target.Draining:
		return errors.New("that node is draining")
	case !current.takes(target, l.route.kindName):
		return errors.New("that node is silent, or does not have this kind of actor")
	default:
		return n.handTo(ctx, l, target.Address)
	}
}

func (n *incarnation) handTo(ctx context.Context, l *lease, address string) error {
	var h *handOver
	l.update(func() {
		if l.handOver == nil {
			h = l.ask(address)
		}
	})
	if h == nil {
		return errors.New("it is already moving or stopping")
	}
	select {
	case err := <-h.outcome:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// announceMove needs the route's lock.
func (r *route) announceMove() {
	if !r.kind.Spread {
		return
	}
	n, to := r.node, clustered.NodeName(r.owner)
	_, shard, _ := splitName(r.name)
	n.logger.Info("moved an actor", "actor", r.name, "to", to)
	n.config.Stats.Events.Announce(stats.ShardMoved, stats.Fields{"shard": shard, "from": n.Name(), "to": to})
}
