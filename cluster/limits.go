package cluster

import "time"

// Membership.
const (
	// beatInterval is the time between heartbeats, beatRetry after one that failed, and beatSpacing the
	// least between two however much is happening.
	beatInterval = 500 * time.Millisecond
	beatRetry    = 100 * time.Millisecond
	beatSpacing  = 20 * time.Millisecond

	// bucketTimeout bounds one read or write, so that a lost reply costs less than an eviction.
	bucketTimeout = time.Second

	// pollTries is how often a poll is read while its replica is behind, with pollRetry in between.
	pollTries = 4
	pollRetry = 5 * time.Millisecond

	// evictAfter is the silence that ends a member: six heartbeats.
	evictAfter = 3 * time.Second

	// suspectAfter is the silence after which a member is given no more actors.
	suspectAfter = 1500 * time.Millisecond

	// reconnectGrace is added to evictAfter after a break, which the others may be slower to get over.
	reconnectGrace = 2 * time.Second

	// isolateAfter is how long without a committed heartbeat makes a node isolated.
	isolateAfter = 2 * time.Second

	// pulseInterval is how often a node proves to itself that it runs. After stallAfter without that,
	// it was paused, perhaps for long enough to be evicted.
	pulseInterval = 250 * time.Millisecond
	stallAfter    = 1500 * time.Millisecond

	// stallPatience is how long heartbeats must fail after a pause before actors go on regardless.
	// It gives a connection that broke in the pause time to come back.
	stallPatience = time.Second

	// changeSpacing is the least time between two Changed, each of which makes every actor send.
	changeSpacing = 250 * time.Millisecond

	// joinTimeout bounds Join when the buckets do not answer, and joinPoll spaces its reads.
	joinTimeout = 30 * time.Second
	joinPoll    = 200 * time.Millisecond

	// leaveTimeout bounds Leave. Of that, up to leaveLinger goes on forwarding mail from peers that
	// have not yet heard.
	leaveTimeout = 5 * time.Second
	leaveLinger  = time.Second

	// stopTimeout bounds the wait for named actors to stop, in case one is stuck in a handler.
	stopTimeout = time.Second

	// maxGone is how many ended incarnations are remembered. A forgotten one costs a heartbeat to verify.
	maxGone = 4096
)

// Mail.
const (
	// maxName is the longest actor name in bytes, its kind included.
	maxName = 512

	// maxWaiting is the messages that wait for one named actor: in its mailbox, and again in the node
	// while it is found, started or moved. It covers a few from each player of a very full shard.
	maxWaiting = 16 << 10

	// maxWaitingInAll is the messages that wait in the node for all actors together.
	maxWaitingInAll = 256 << 10

	// maxHops is the links between nodes that a message may cross. A move needs two.
	maxHops = 8

	// hopDelay, times its hops, delays a message that is going round, to let a replica catch up.
	hopDelay = 5 * time.Millisecond

	// flushTimeout is how long new mail waits for older mail that took the way to the last owner.
	flushTimeout = time.Second

	// maxHeaders is the keys of a message's header that reach another node.
	maxHeaders = 32

	// batchSize is the bytes after which a new batch is begun, well under what NATS takes whole.
	batchSize = 256 << 10

	// maxOutbox is the bytes that wait for the bus. Past it, mail is dropped.
	maxOutbox = 64 << 20

	// spareBatches is how many sent batches' buffers are kept for reuse.
	spareBatches = 64

	// complaintInterval spaces the log lines about dropped mail.
	complaintInterval = 5 * time.Second
)

// Ownership.
const (
	// maxRoutes is the names that a node hosts or remembers. Past it, one of the first routeProbes
	// that it finds unused is forgotten, or else mail for a new name is dropped.
	maxRoutes   = 256 << 10
	routeProbes = 64

	// maxLookups is the names being looked up at once, each with a goroutine. Past it, mail for another
	// is dropped. Of them, maxOwnerCalls talk to the bucket at a time.
	maxLookups    = 8 << 10
	maxOwnerCalls = 64

	// lookupTimeout is how long mail waits for an owner before it is dropped.
	lookupTimeout = 10 * time.Second

	// firstRetry doubles up to lastRetry between tries at an owner record.
	firstRetry = 2 * time.Millisecond
	lastRetry  = 250 * time.Millisecond

	// staleTries is how often an owner record that is older than one already seen is read again. After
	// that it is believed, because NATS may have lost its last writes.
	staleTries = 10

	// tidyInterval is how often unused routes are forgotten.
	tidyInterval = 30 * time.Second

	// sweepInterval is how often the owner records of ended nodes are deleted, if no node has ended
	// since. sweepTimeout bounds the listing.
	sweepInterval = 10 * time.Minute
	sweepTimeout  = 20 * time.Second
)

// Placement.
const (
	// chargeLife is how long a placement counts against a node, until its heartbeat shows the load.
	chargeLife = 2 * time.Second

	// rebalanceInterval is the time between looks at the loads. A move needs two in a row that agree.
	rebalanceInterval = 2 * time.Second

	// settleTime is how long rebalancing leaves an actor alone after it starts, and coolDown after it
	// was moved on purpose.
	settleTime = 10 * time.Second
	coolDown   = time.Minute

	// moveTimeout is how long rebalancing waits for one move.
	moveTimeout = 10 * time.Second

	// drainWidth is the actors that a drain hands over at once, so that each waits little for its save.
	drainWidth = 256

	// drainHeadStart is the longest that other actors wait for the Spread ones to go first.
	drainHeadStart = 2 * time.Second

	// drainPoll is how often a drain looks at what is left, and drainRetry how soon it asks again.
	drainPoll  = 5 * time.Millisecond
	drainRetry = 250 * time.Millisecond

	// maxNamed is how many unsaved actors an error names.
	maxNamed = 20
)
