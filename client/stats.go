package client

import (
	"sync/atomic"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// Stats describes a client's link.
type Stats struct {
	// Node is where the link ends, which need not be where the shard runs.
	Node string
	// RoundTrip is smoothed, and Jitter is its mean deviation.
	RoundTrip, Jitter time.Duration
	// Loss is the recent share of the client's packets that did not arrive, from 0 to 1.
	Loss float64
	// Silence is the time since the last packet. A second or more means that the client is resuming.
	Silence time.Duration
	// RewindBudget is what is left of RewindCapacity to pay for claims.
	RewindBudget, RewindCapacity float64

	// The rest are counted since Connect or ResetStats.

	Snapshots int
	// LongestGap is the longest wait for a snapshot, the one under way included.
	LongestGap time.Duration
	// BytesDown and BytesUp count whole UDP payloads, or whole WebSocket frames, handshakes apart.
	// They include the packets that Options.Loss drops.
	BytesDown, BytesUp int64
	// Resumes counts the links made after the first.
	Resumes int
	// UnknownMessages counts the events, replies and other messages that this program could not
	// read, most likely because the server is newer.
	UnknownMessages int
}

// counters is the part of Stats that ResetStats clears.
type counters struct {
	snapshots, resumes, unknown int
	gapSince                    time.Time
	longestGap                  time.Duration
}

func (n *counters) snapshot(now time.Time) {
	n.snapshots++
	n.longestGap, n.gapSince = n.gap(now), now
}

func (n *counters) gap(now time.Time) time.Duration {
	if n.gapSince.IsZero() {
		return 0
	}
	return max(n.longestGap, now.Sub(n.gapSince))
}

// traffic counts bytes, outside the client's lock.
type traffic struct{ down, up atomic.Int64 }

// budget follows the rewind budget between the connection's reports of it.
type budget struct {
	report *messages.Budget
	at     time.Time
}

func (b budget) remaining(now time.Time) float64 {
	return min(b.report.GetCapacity(), b.report.GetRemaining()+now.Sub(b.at).Seconds()*b.report.GetRefillPerSecond())
}

// Stats returns the figures of this moment.
func (c *Client) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	now, endpoint := time.Now(), &c.line.endpoint
	return Stats{
		Node: c.line.node, RoundTrip: endpoint.RoundTrip(), Jitter: endpoint.Jitter(), Loss: endpoint.Loss(),
		Silence:      c.line.silence(now),
		RewindBudget: c.budget.remaining(now), RewindCapacity: c.budget.report.GetCapacity(),

		Snapshots: c.counters.snapshots, LongestGap: c.counters.gap(now),
		BytesDown: c.traffic.down.Load(), BytesUp: c.traffic.up.Load(),
		Resumes: c.counters.resumes, UnknownMessages: c.counters.unknown,
	}
}

// ResetStats starts the counts of Stats again from zero.
func (c *Client) ResetStats() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counters = counters{gapSince: time.Now()}
	c.traffic.down.Store(0)
	c.traffic.up.Store(0)
}
