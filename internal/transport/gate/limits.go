package gate

import "time"

const (
	// Handshakes from one address, a second and at once. A thousand players behind one address can
	// all resume together, with a repeat each; one address costs under a tenth of a core.
	handshakesPerSecond = 500
	handshakeBurst      = 2000

	// Authentic packets on one link, a second and at once. That is twice what a scene at 240 Hz
	// needs, and the burst holds two of the largest messages. Past it, that link's packets are dropped.
	packetsPerSecond = 500
	packetBurst      = 512

	// roundsPerSecond is four for each tick at 30 Hz, so that batching delays an input by at most a
	// quarter of a tick.
	roundsPerSecond = 120
	// roundLead is how long before a tick its last round starts: the runtime's timers can be 1 ms late.
	roundLead = 1200 * time.Microsecond
)
