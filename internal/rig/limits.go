package rig

import "time"

const (
	// lastTimers outlasts every goroutine that sleeps on after its node, such as Proto.Actor's for a
	// dead letter. A bubble that ends before them fails.
	lastTimers = time.Minute
	// joinTimeout bounds a node's start.
	joinTimeout = 30 * time.Second
	// drainTimeout is the default of --drain-timeout.
	drainTimeout = 25 * time.Second
)
