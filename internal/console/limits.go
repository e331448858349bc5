package console

import "time"

const (
	// maxViewers is how many pages may watch through one node. Each has its own subscriptions.
	maxViewers = 32
	// maxBacklog is how many messages may wait for one viewer: a second's reports of a large cluster.
	// More are dropped, so that a slow browser never makes the node a slow consumer.
	maxBacklog = 8192
	// maxMessage is the largest message in bytes that is passed on. Reports have about a kilobyte.
	maxMessage = 16 << 10
	// keptEvents is how many earlier events a new viewer is shown.
	keptEvents = 200
	// writeTimeout is how long a viewer may take no bytes before it is dropped.
	writeTimeout = 15 * time.Second
	// keepAliveEvery is the time between comments on a stream, which find a viewer that has gone.
	keepAliveEvery = 10 * time.Second
	// maxBody is the largest request of a button in bytes.
	maxBody = 1024
)
