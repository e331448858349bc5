package tool

import "time"

const (
	// requestTimeout outlasts the time that a node works on a request, so that its own error is heard.
	requestTimeout = 10 * time.Second
	// drainTimeout outlasts a node's default --drain-timeout and any usual --drain-delay.
	drainTimeout = 2 * time.Minute
	// maxCell is the most characters in a table's cell.
	maxCell = 160

	// refreshEvery is how often top shows the cluster: as often as it reports.
	refreshEvery = time.Second
	// firstLook is how long top listens before it prints: one round of reports, and a margin.
	firstLook = 1300 * time.Millisecond
	// topEvents is how many of the latest events top shows.
	topEvents = 8
)
