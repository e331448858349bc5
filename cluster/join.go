package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
)

// Join makes a new incarnation a member. A record that stands in its way may be a dead node's, so it
// is watched for up to three seconds, and evicted if it stays silent.
func Join(ctx context.Context, config clustered.Config) (clustered.Node, error) {
	if err := complete(&config); err != nil {
		return nil, err
	}
	n := newNode(config)
	err := n.subscribe()
	if err == nil {
		err = n.heartbeat.join(ctx)
	}
	if err != nil {
		n.Close()
		return nil, err
	}
	n.run()
	n.tellPeers(letter{kind: refresh})
	n.logger.Info("joined the cluster", "cluster", string(config.Subjects), "members", len(n.Members()))
	n.announce(stats.NodeJoined)
	return n, nil
}

// errWatching means that a record in the way has been neither heard from nor evicted yet.
var errWatching = errors.New("another node's record is in the way")

func (h *heartbeat) join(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	watched := &view{}
	for {
		err := h.clearWay(ctx, &watched)
		if err == nil {
			err = h.enrol(ctx)
		}
		if err == nil || errors.Is(err, clustered.ErrRefused) {
			return err
		}
		if !errors.Is(err, errWatching) {
			h.distrust(time.Now())
		}
		if !sleep(ctx, joinPoll) {
			return fmt.Errorf("gave up joining cluster %q (%w): %w", h.node.config.Subjects, context.Cause(ctx), err)
		}
	}
}

// obstacle says why a member keeps this node out, or returns nil.
func (h *heartbeat) obstacle(m member) error {
	switch {
	case m.Address == h.node.address:
		return nil
	case m.name == h.node.config.Name:
		return fmt.Errorf("a live node already has the name %q: choose another with --node", m.name)
	}
	return h.record().mismatch(m.memberRecord)
}

// clearWay looks once more at the records that keep this node out. It returns nil if there are none.
func (h *heartbeat) clearWay(ctx context.Context, watched **view) error {
	entries, err := h.bucket.list(ctx, bucketTimeout)
	if err != nil {
		return err
	}
	last := *watched
	*watched = last.next(time.Now(), entries)
	for _, m := range (*watched).members {
		reason := h.obstacle(m)
		if reason == nil {
			continue
		}
		old, seen := last.find(m.Address)
		switch {
		case h.node.config.Succeeds && m.name == h.node.config.Name, !time.Now().Before(m.due(h.trusted)):
			if h.expel(ctx, m) {
				continue
			}
		case seen && m.revision > old.revision && h.beatsAgain(m):
			return fmt.Errorf("%w: %w", clustered.ErrRefused, reason)
		}
		err = errWatching
	}
	return err
}

// beatsAgain says whether a member has been seen to write before. A replica that catches up also
// shows a dead node's last heartbeat as news, but only once.
func (h *heartbeat) beatsAgain(m member) bool {
	first, ok := h.stirred[m.Address]
	if !ok {
		h.stirred[m.Address] = m.revision
	}
	return ok && m.revision > first
}

// enrol writes the node's first record, and then checks that no misfit joined at the same time.
func (h *heartbeat) enrol(ctx context.Context) error {
	n := h.node
	h.written = h.record()
	revision, err := n.rewrite(ctx, h.bucket, n.config.Name, encode(h.written), h.revision)
	if errors.Is(err, errLost) {
		h.revision = 0
		h.removeJunk(ctx)
	}
	if err != nil {
		return err
	}
	h.revision = revision
	first, err := h.poll(ctx)
	if err != nil {
		return err
	}
	for _, m := range first.members {
		if reason := h.obstacle(m); reason != nil {
			_ = h.bucket.remove(ctx, n.config.Name, revision) // If this fails, the record is evicted.
			h.revision = 0
			return errWatching
		}
	}
	h.committed.Store(&first.at)
	h.install(first)
	return nil
}

// removeJunk deletes a record under this node's name that no view shows, since it is not a node's.
func (h *heartbeat) removeJunk(ctx context.Context) {
	entry, err := h.bucket.get(ctx, h.node.config.Name)
	if err == nil && len((&view{}).next(time.Time{}, []bus.Entry{entry}).members) == 0 {
		_ = h.bucket.remove(ctx, entry.Key, entry.Revision) // Joining tries again.
	}
}
