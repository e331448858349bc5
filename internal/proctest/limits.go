package proctest

import "time"

const (
	// Patience bounds a wait for anything that should happen, on a machine that may be overloaded.
	Patience = 2 * time.Minute
	// pollEvery is how often a wait looks.
	pollEvery = 20 * time.Millisecond
	// probeTimeout bounds one HTTP request.
	probeTimeout = 5 * time.Second
	// shownLines is how much of each process's log a failed test shows.
	shownLines = 40
	// maxEvents is how many of a cluster's events a watcher keeps.
	maxEvents = 1 << 20
)
