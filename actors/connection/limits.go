package connection

import (
	"time"

	"github.com/waystone-engine/waystone/internal/link"
)

// Defaults of assembly.GatewayConfig.
const (
	// defaultCommandsPerSecond is two commands a tick at 30 Hz, more than a person can give.
	defaultCommandsPerSecond = 60
	// defaultBytesPerSecond fills nearly every packet at 30 Hz.
	defaultBytesPerSecond = 32_000
	// defaultMaxConnections is what a node of a few cores carries at 30 Hz.
	defaultMaxConnections = 10_000
)

// What a node admits.
const (
	// resumeHeadroom is the fraction of MaxConnections that resumes may add, so that a full node
	// still takes its share of a lost peer's players.
	resumeHeadroom = 0.5
	// maxLinksPerCharacter is how many connections one character may have on a node. One plays; the
	// others are being replaced.
	maxLinksPerCharacter = 8
	// linksPerSecond and linkBurst pace one character's handshakes. Each one costs a spawn payload
	// and starts with full command buckets.
	linksPerSecond = 2
	linkBurst      = 16
)

// What one client can cause.
const (
	// workPerSecond and workBurst count packets, and the reliable messages in them. Past them,
	// packets are dropped unread. The burst fits four commands of the largest size.
	workPerSecond = 4000
	workBurst     = 1000
	// inputsPerTick is how many inputs go on to the shard for each of its ticks. The shard applies
	// one; the rest lets a client catch up. inputBurst is what may come at once after an outage.
	inputsPerTick = 2
	inputBurst    = 64
	// maxPayload is the most bytes in a command's payload.
	maxPayload = 256 << 10
	// maxTarget is the most bytes in the name of a command's target, which fits any actor's name.
	maxTarget = 512
	// maxHeld and maxHeldBytes bound the admitted commands that wait for their results. They are
	// also the limiter's least bursts, so that all that a resume repeats is admitted.
	maxHeld      = 64
	maxHeldBytes = 1 << 20
	// commandBytesPerSecond is one command of the largest size a second.
	commandBytesPerSecond = maxPayload
	// maxRefusedRepeats is how many refused repeats one link may pass to its character. A client
	// repeats only what it had in flight, once a link. Past it the login ends.
	maxRefusedRepeats = 4 * maxHeld
	// maxBacklog is how many messages, nearly all refusals, may wait for room in the link's
	// reliable queue. Past it the login ends.
	maxBacklog = 4 * maxHeld
	// maxUnanswered packets from a client are an upload, whose acks do not wait for a snapshot.
	maxUnanswered = 8
	// mailboxLimit is how many messages wait for a connection or a relay. Past it they are dropped,
	// and their senders repeat those that matter.
	mailboxLimit = 512
)

// How deep a claim may reach, beyond the round trip.
const (
	// maxClaimedDelay caps the interpolation delay that a client may claim. The cap is never under
	// minDelayTicks, which a scene with a slow tick needs.
	maxClaimedDelay = 200 * time.Millisecond
	minDelayTicks   = 3
	// claimJitters is how many times the round trip's mean deviation is allowed for.
	claimJitters = 3
	// claimSlackTicks is one tick for a snapshot's age, and one for each of three lost packets.
	claimSlackTicks = 4
)

// When things happen.
const (
	// sweepInterval is the period of the gateway's timer, and so the precision of all below.
	sweepInterval = 25 * time.Millisecond
	// silenceTimeout ends a link on which nothing arrives.
	silenceTimeout = 10 * time.Second
	// attachTimeout ends a link whose character has never answered.
	attachTimeout = 10 * time.Second
	// firstRetry is the wait before an Attach, a Detach or a Watch is repeated. An Attach's wait
	// doubles up to lastAttachRetry, which adds to the pause after a crash and so stays short.
	firstRetry      = 250 * time.Millisecond
	lastAttachRetry = time.Second
	// firstResubmit is the wait before a command is submitted again. It doubles up to lastResubmit.
	firstResubmit = 500 * time.Millisecond
	lastResubmit  = 4 * time.Second
	// blindInterval is how long a connection goes without a frame before it asks where it is.
	// A scene with a very slow tick gets blindTicks instead.
	blindInterval = time.Second
	blindTicks    = 3
	// watchInterval keeps a watch well inside the 5 s after which it lapses.
	watchInterval = time.Second
	// linger is how long a connection that is over waits for its last words to be confirmed.
	linger = time.Second
	// redirectInterval is the time between Redirects while the node is isolated or draining.
	redirectInterval = 2 * time.Second
	// sampleInterval is the time between samples of a link's figures, and of the members.
	sampleInterval = time.Second
	// maxRide is the longest tick for which messages and acks wait, to ride with the next snapshot.
	// It is as long as a link lets an ack wait.
	maxRide = link.AckDelay
)

// Resume tickets.
const (
	// ticketLife outlasts any outage that a login survives, and ticketRefresh keeps the ticket
	// under the newest key.
	ticketLife    = 10 * time.Minute
	ticketRefresh = time.Minute
	// maxFallbacks is how many other nodes a client is told of.
	maxFallbacks = 4
)

// minViewersPerCore is the least number of connections that pay for a goroutine of their own when
// a frame is shown.
const minViewersPerCore = 128

// fetchedTogether connections are prefetched as one batch, and then fit the first-level cache.
const fetchedTogether = 16
