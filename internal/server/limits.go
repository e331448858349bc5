package server

import "time"

const (
	// maxLocalNodes and maxBots are how many of each the console runs in one process: enough to see a
	// cluster work, and within the usual limit of open files.
	maxLocalNodes = 8
	maxBots       = 1000
	// addTimeout bounds the start of a node that the console adds.
	addTimeout = 20 * time.Second
)
