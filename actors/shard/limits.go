package shard

import "time"

const (
	// idleAfter is how long a shard with no players runs on.
	idleAfter = 10 * time.Second
	// saveGap keeps a stream of posts from turning into a stream of checkpoints.
	saveGap = 30 * time.Millisecond
	// maxCatchUp is how many late ticks a shard makes up for. Further behind, it skips them all.
	maxCatchUp = 4
	// tickSamples is how many recent ticks the reported percentile covers.
	tickSamples = 256

	// watchLife is how long a node gets frames after it last asked.
	watchLife = 5 * time.Second
	// maxRelays bounds the nodes that watch one shard.
	maxRelays = 1024
	// departedLife is how long the end of a visit is remembered, against a late or repeated message.
	departedLife = time.Minute
	// maxDeparted bounds those memories. Past it, they go sooner.
	maxDeparted = 16384

	// censusEvery is how often a shard tells its director how full it is, besides at each change.
	censusEvery = 5 * time.Second
	// censusLife is how long a director believes a census.
	censusLife = 3 * censusEvery
	// seatLife is how long a seat is kept for a character on its way.
	seatLife = 5 * time.Second
	// maxSeats bounds the seats that are kept. Past it, characters ask again.
	maxSeats = 65536
	// baseLoad is what an empty shard weighs in placement, counted in players.
	baseLoad = 5
)
