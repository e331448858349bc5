package ws

import "time"

const (
	// openWithin is how long a client has for its first message.
	openWithin = 5 * time.Second
	// maxOpening sockets may be waiting for their first message: more than one address can open
	// within openWithin. Past it, the upgrade is refused with 503.
	maxOpening = 8192
	// floodPause is how long a socket goes unread after a packet over its rate, so that TCP slows
	// the sender down and the flood costs this node little.
	floodPause = time.Millisecond
)
