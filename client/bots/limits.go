package bots

import "time"

const (
	// maxCount, in bots, is about as many sockets as one address can have.
	maxCount = 50_000
	// joinsAtOnce, in bots, and joinSpacing keep a run from starting as a stampede on the login.
	joinsAtOnce = 64
	joinSpacing = 2 * time.Millisecond
	// joinTimeout is how long one bot has to connect, and again to take its Join step.
	joinTimeout = 60 * time.Second
	// clump is the grain of the pacer: bots that are due within one are ticked in one wake-up.
	clump = time.Millisecond
	// maxCatchUp, in ticks, is how far a late bot makes up for lost time. Older ticks are skipped.
	maxCatchUp = 3
	// maxEvents, in events, is what one bot keeps for its next tick. Later ones are dropped and counted.
	maxEvents = 4096
	// resultWait is how long the end of a run waits for the results that are still out.
	resultWait = 3 * time.Second
	// resultPoll is how often it looks for them.
	resultPoll = 10 * time.Millisecond
	// connectedSilence is how long a bot may have heard nothing and still count as connected.
	connectedSilence = 2 * time.Second
	// progressEvery is the time between two progress lines.
	progressEvery = time.Second
)
