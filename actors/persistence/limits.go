package persistence

import "time"

const (
	// pageLanes and actorLanes are how many transactions of each kind run at once. Waypoints have
	// their own lanes, so that a flood of them delays no login or hand-over.
	pageLanes  = 2
	actorLanes = 4

	// maxQueued and maxQueuedBytes bound the requests that a worker holds: a few seconds of work.
	// Past either it drops new ones, which their senders repeat.
	maxQueued      = 32768
	maxQueuedBytes = 128 << 20
	// maxWait is how long a request may queue. By then its sender has repeated it, or is gone.
	maxWait = 10 * time.Second

	// pageBatch and actorBatch are the most requests in one commit. A batch of pages is one
	// statement, while each other request takes a few, and holds its row until the last has run.
	pageBatch  = 1024
	actorBatch = 256
	// batchBytes is the size at which a batch takes no further request.
	batchBytes = 4 << 20

	// storeTimeout is how long one call of the store may take before it counts as failed.
	storeTimeout = 10 * time.Second
	// firstPause is how long a lane rests after the database has failed. It doubles up to maxPause,
	// which is thus the longest that a lane takes to notice that the database is back.
	firstPause = 50 * time.Millisecond
	maxPause   = time.Second

	// sweepInterval is the time between sweeps for due posts, and so how late a lost wake-up is made up for.
	sweepInterval = time.Second
	// sweepRounds is the most batches of posts, or of old keys, that one sweep takes.
	sweepRounds = 16
	// pruneInterval is the time between looks for old idempotency keys.
	pruneInterval = time.Minute
	// reportInterval is the time between a worker's reports on its monitor subject.
	reportInterval = time.Second
	// logInterval is the least time between two log lines about one kind of trouble.
	logInterval = 10 * time.Second
)
