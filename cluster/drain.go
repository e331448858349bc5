package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

func (n *incarnation) StartDraining(ctx context.Context) (hasPeers bool) {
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
	return slices.ContainsFunc(n.Members(), func(m clustered.Member) bool { return m.Address != n.address && !m.Draining })
}

func (n *incarnation) Drain(ctx context.Context) error {
	n.StartDraining(ctx)
	n.hosting.shutDoor()
	began := time.Now()
	var unsaved []*lease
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
func askToGo(leases []*lease, spreadFirst bool) {
	spreadFirst = spreadFirst && slices.ContainsFunc(leases, func(l *lease) bool { return l.route.kind.Spread })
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

func unsavedError(leases []*lease, cause error) error {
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

func (n *incarnation) Leave(ctx context.Context) {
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

func (n *incarnation) removeRecord(ctx context.Context) error {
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
