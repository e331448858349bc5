package client

import "time"

// Sizes, in bytes, and counts.
const (
	// maxPending and maxPendingBytes bound the commands that have no result. They are what a
	// connection holds. Past them a call fails with ErrBusy.
	maxPending      = 64
	maxPendingBytes = 1 << 20
	// maxPayload and maxTarget are the largest command and actor name that a node takes.
	maxPayload = 256 << 10
	maxTarget  = 512
	// maxCallbacks is how many callbacks may wait for the game. Past it the login ends as too slow.
	// It fits a crash that unlocks and saves every waypoint of several scenes.
	maxCallbacks = 16 << 10
	// maxCosmeticBacklog is the number of waiting callbacks past which cosmetic events are dropped.
	maxCosmeticBacklog = 1 << 10
	// maxScenes is how many scenes' waypoints are kept. Pages of further ones are ignored.
	maxScenes = 4096
	// maxFallbacks is how many of a node's addresses are tried.
	maxFallbacks = 16
	// secretSize is the length of a handshake's key.
	secretSize = 32
	// maxLoginAnswer is how much of a login's answer is read.
	maxLoginAnswer = 64 << 10
	// maxDelayed is how many packets simulated latency holds each way. Further ones are lost.
	maxDelayed = 256
	// maxPredicted is how many unapplied inputs a Predictor replays: 4 s at 30 Hz. Older ones go.
	maxPredicted = 128
)

// Logging in and resuming.
const (
	// loginTimeout is how long one URL has to answer a login.
	loginTimeout = 10 * time.Second
	// maxRetryAfter caps the wait that a Retry-After header can ask for.
	maxRetryAfter = time.Minute
	// silenceLimit is four keep-alives. After it, a link is taken for lost.
	silenceLimit = time.Second
	// giveUpAfter is how long a client goes without any working link before its login ends.
	giveUpAfter = time.Minute
	// handshakeTimeout, and a few round trips, is what a dead address costs. It doubles with each
	// round of failures up to maxHandshakeTimeout, so that a slow path gets through too.
	handshakeTimeout    = 400 * time.Millisecond
	maxHandshakeTimeout = 5 * time.Second
	// maxResumeDoublings is fewer for a resume, which knows the round trip.
	maxResumeDoublings = 1
	// firstWelcomeTimeout lets a node load a character from a slow database, and is just longer than
	// the node itself waits. resumeWelcomeTimeout covers the takeover of a crashed node's character.
	firstWelcomeTimeout  = 12 * time.Second
	resumeWelcomeTimeout = 5 * time.Second
	// firstPause is the wait after every address has failed once. It doubles up to lastPause, or up
	// to lastIdlePause while the old link still works and nothing is urgent.
	firstPause    = 50 * time.Millisecond
	lastPause     = time.Second
	lastIdlePause = 8 * time.Second
	// goodbyeWait, and two round trips, is how long Close waits for its Goodbye to be confirmed.
	goodbyeWait = 500 * time.Millisecond
)

// The interpolation clock and buffer.
const (
	// defaultDelay is three ticks at 30 Hz, so that two lost snapshots in a row go unseen. The
	// default is never under minDelayTicks, which a scene with a slow tick needs.
	defaultDelay  = 100 * time.Millisecond
	minDelayTicks = 2
	// maxDelay is the longest Options.InterpolationDelay, and maxLatency the longest Options.Latency.
	maxDelay   = time.Second
	maxLatency = 2 * time.Second
	// maxBuffered, in snapshots, covers maxDelay at 120 Hz.
	maxBuffered = 128
	// maxTickRate is the most ticks a second that a view may have.
	maxTickRate = 1000
	// maxCoast is how far an entity that snapshots had no room for is carried along its course.
	maxCoast = 250 * time.Millisecond
	// clockJump is the error past which the clock is set instead of steered.
	clockJump = 250 * time.Millisecond
	// clockGainEarly and clockGainLate are the shares of a snapshot's error that the clock takes.
	clockGainEarly = 0.2
	clockGainLate  = 0.05
	// clockSettle is the time over which the clock means to make up its error, and clockSlew the
	// largest share by which it runs fast or slow to do so.
	clockSettle = 500 * time.Millisecond
	clockSlew   = 0.1
)
