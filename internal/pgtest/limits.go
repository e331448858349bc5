package pgtest

import "time"

const (
	// startTimeout is how long a server may take to accept connections, on a busy machine and after a crash.
	startTimeout = time.Minute
	// pollInterval is the time between attempts to reach a server that is starting.
	pollInterval = 20 * time.Millisecond
)
