package monitor

import "time"

const (
	// reportEvery is the time between a node's reports.
	reportEvery = time.Second
	// window is how many reports' time a rate or a percentile covers: enough samples to be steady.
	window = 5
	// maxEvents is how many events may wait to be published: every player of a full node leaving at once.
	maxEvents = 16384
	// maxDetail is the bytes that are kept of one detail of an event, such as a panic's text.
	maxDetail = 2048

	// staleAfter is how long a board shows what has stopped reporting: three missed reports.
	staleAfter = 3500 * time.Millisecond
	// maxRows is how many nodes, shards or workers a board holds, whatever is published.
	maxRows = 65536
	// boardEvents is how many events a board keeps: more than a terminal shows.
	boardEvents = 100
)
