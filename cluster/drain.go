package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/stats"
)

// StartDraining makes the node take no more actors, and tells the others. It returns whether any of
// them does take actors. While none does, this node still starts those that it needs, until Drain.
func (n *Node) StartDraining(ctx context.Context) (hasPeers bool) {
	if !n.draining.Swap(true) {
		n.logger.Info("draining")
		n.announce(stats.NodeDraining)
	}
	// Without NATS, the last view is all there is to go by.
	for range pollTries {
		if n.Isolated() || n.members.refresh(ctx) == nil {
			break
		}
	}
	return slices.ContainsFunc(n.Members(), func(m Member) bool { return m.Address != n.address && !m.Draining })
}

// Drain hands over every named actor, the Spread ones first. With no peer to take them, they save and
// stop. It keeps asking until the context ends, and then names those that have not saved.
func (n *Node) Drain(ctx context.Context) error {
	n.StartDraining(ctx)
	n.hosting.shutDoor()
	began := time.Now()
	var unsaved []*Lease
	for {
		// Eviction stops the actors too, so what was here before it is what was not saved.
		leases := n.hosting.all()
		if n.life.Err() != nil {
			return unsavedError(unsaved, errOver)
		}
		if unsaved = leases; len(leases) == 0 && n.hosting.leaving.Load() == 0 {
			return nil
		}
		askToGo(leases, time.Since(began) < drainHeadStart)
		if !sleep(ctx, drainPoll) {
			if unsaved = n.hosting.all(); len(unsaved) == 0 && n.life.Err() == nil {
				return nil
			}
			return unsavedError(unsaved, ctx.Err())
		}
	}
}

// askToGo keeps up to drainWidth hand-overs under way.
func askToGo(leases []*Lease, spreadFirst bool) {
	spreadFirst = spreadFirst && slices.ContainsFunc(leases, func(l *Lease) bool { return l.route.kind.Spread })
	room := drainWidth
	for _, l := range leases {
		l.update(func() {
			if l.handOver != nil {
				room--
			}
		})
	}
	for _, l := range leases {
		if room <= 0 {
			return
		}
		l.update(func() {
			if l.handOver == nil && time.Since(l.declined) >= drainRetry && (l.route.kind.Spread || !spreadFirst) {
				l.ask("")
				room--
			}
		})
	}
}

func unsavedError(leases []*Lease, cause error) error {
	if len(leases) == 0 {
		return fmt.Errorf("the drain was cut short: %w", cause)
	}
	var names []string
	for _, l := range leases {
		names = append(names, l.Name())
	}
	slices.Sort(names)
	return fmt.Errorf("the drain ended (%w) with %d unsaved, among them %q", cause, len(names), names[:min(len(names), maxNamed)])
}

// Leave removes the node from the cluster and closes it. Actors that are still here stop with no save,
// so Drain comes first.
func (n *Node) Leave(ctx context.Context) {
	defer n.Close()
	ctx, cancel := context.WithTimeout(ctx, leaveTimeout)
	defer cancel()
	if n.life.Err() != nil {
		return
	}
	n.draining.Store(true)
	n.abandonAll()
	n.awaitStopped()
	n.stopBeating()

	unaware := n.members.expectGoodbyes()
	hadPeers := unaware() > 0
	if err := n.removeRecord(ctx); err != nil {
		n.logger.Warn("could not leave the cluster, so the others will evict this node", "error", err)
		return
	}
	n.logger.Info("left the cluster")
	n.announce(stats.NodeLeft)
	n.tellPeers(letter{kind: refresh})

	linger, stop := context.WithTimeout(ctx, leaveLinger)
	defer stop()
	for hadPeers && linger.Err() == nil && (unaware() > 0 || n.routes.waiting.Load() > 0) {
		sleep(linger, drainPoll)
	}
	n.flush(ctx)
}

func (n *Node) removeRecord(ctx context.Context) error {
	bucket, name := n.members.bucket, n.Name()
	for tries := 0; ; tries++ {
		err := n.onOwn(ctx, bucket, name, n.heartbeat.revision, func(revision uint64) error { return bucket.remove(ctx, name, revision) })
		if err == nil || errors.Is(err, errLost) {
			return nil
		}
		if n.Isolated() || n.life.Err() != nil || !sleep(ctx, backoff(tries)) {
			return err
		}
	}
}
