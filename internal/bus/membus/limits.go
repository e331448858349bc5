package membus

import "time"

const (
	// maxPending is the messages that wait for one subscriber. Past it they are dropped, as NATS drops
	// a slow consumer's.
	maxPending = 64 << 10

	// maxStaleness is how far behind a stale read can be.
	maxStaleness = 200 * time.Millisecond

	// reorderDelay is the most that a reordered message is held back.
	reorderDelay = 20 * time.Millisecond
)
