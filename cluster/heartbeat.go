package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/waystone-engine/waystone/internal/stats"
)

// heartbeat writes the node's record, polls the others' and evicts the silent. One goroutine owns it.
type heartbeat struct {
	*membership
	revision uint64
	// written is the record at that revision.
	written memberRecord
	// trusted is the time from which the silence of others counts.
	trusted time.Time
	// stirred holds, while joining, the first new revision of each record in the way.
	stirred map[string]uint64
}

func (h *heartbeat) run(ctx context.Context) {
	began := time.Now()
	timer := time.NewTimer(beatInterval)
	defer timer.Stop()
	for {
		select {
		case <-timer.C:
		case <-h.hurry:
		case <-ctx.Done():
		}
		if !sleep(ctx, time.Until(began.Add(beatSpacing))) || !h.node.gate.stand() {
			return
		}
		h.mu.Lock()
		awaited := h.next
		h.next = nil
		h.mu.Unlock()

		h.node.gate.check()
		began = time.Now()
		next, err := h.round(ctx, began)
		if awaited != nil {
			awaited.err = err
			close(awaited.done)
		}
		if errors.Is(err, errLost) {
			h.node.evict()
			return
		}
		if err != nil {
			h.node.logger.Debug("a heartbeat or its poll failed", "error", err)
			next = time.Now().Add(beatRetry)
		}
		timer.Reset(time.Until(next))
	}
}

// round returns when the next one is due.
func (h *heartbeat) round(ctx context.Context, began time.Time) (next time.Time, err error) {
	if err := h.beat(ctx, began); err != nil {
		h.distrust(time.Now())
		return next, err
	}
	current, err := h.poll(ctx)
	if err != nil {
		return next, err
	}
	h.install(current)

	next = began.Add(beatInterval)
	for _, m := range current.members {
		// The view is only known to be as new as the start of the round.
		switch due := m.due(h.trusted); {
		case !began.Before(due):
			h.expel(ctx, m)
			h.hurry.raise()
		case due.Before(next):
			next = due
		}
	}
	return next, nil
}

func (h *heartbeat) beat(ctx context.Context, began time.Time) error {
	n, record := h.node, h.record()
	revision, err := n.rewrite(ctx, h.bucket, n.config.Name, encode(record), h.revision)
	if !errors.Is(err, errLost) && !errors.Is(err, errStale) {
		n.gate.judge(began, err == nil)
	}
	if err != nil {
		return err
	}
	now := time.Now()
	if now.Sub(*h.committed.Swap(&now)) >= suspectAfter {
		h.distrust(now)
	}
	if record.Losses != h.written.Losses {
		h.distrust(now.Add(reconnectGrace))
	}
	if record.Losses != h.written.Losses || record.Draining != h.written.Draining {
		n.tellPeers(letter{kind: refresh})
	}
	h.revision, h.written = revision, record
	if h.isolated.Swap(false) {
		n.logger.Info("this node is no longer isolated")
		h.noteLoss()
	}
	return nil
}

func (h *heartbeat) distrust(until time.Time) {
	if until.After(h.trusted) {
		h.trusted = until
	}
}

// poll reads the members. It takes only a listing that holds the heartbeat just written, so a view is
// never older than its round, or than the view before.
func (h *heartbeat) poll(ctx context.Context) (*view, error) {
	for range pollTries {
		entries, err := h.bucket.list(ctx, bucketTimeout)
		if err != nil {
			return nil, err
		}
		next := h.view().next(time.Now(), entries)
		if self, ok := next.find(h.node.address); ok && self.revision >= h.revision {
			return next, nil
		}
		sleep(ctx, pollRetry)
	}
	return nil, errStale
}

// expel evicts a member, unless it has written since or another node was first.
func (h *heartbeat) expel(ctx context.Context, m member) bool {
	n := h.node
	if h.bucket.remove(ctx, m.name, m.revision) != nil {
		return false
	}
	n.logger.Warn("evicted a silent node", "peer", m.name)
	n.config.Stats.Events.Announce(stats.NodeLost, stats.Fields{"node": m.name, "by": n.config.Name})
	n.tellPeers(letter{kind: refresh})
	return true
}
