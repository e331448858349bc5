package frames

import "time"

const (
	// maxQueued packets wait for a slow peer: one window of the link. Past it, they are lost.
	maxQueued = 32
	// closeWithin is how long a peer has to take the last packets and the close frame.
	closeWithin = time.Second
)
