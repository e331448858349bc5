package store

import "time"

// What a request may hold. One that holds more fails alone, every time that it is sent.
const (
	// MaxName is the longest name, key, token or type, in bytes. Two of them fit one entry of a
	// PostgreSQL index.
	MaxName = 1024
	// MaxRecord is the largest saved state, in bytes: all that one message between nodes can carry.
	MaxRecord = 32 << 20
	// MaxPayload is the largest post in bytes, with its timer key and the reason for its return.
	MaxPayload = 1 << 20
	// MaxPosts is how many posts one save may send, and how many it may consume, so that it ends
	// well within a transaction's time.
	MaxPosts = 16384
	// MaxPages is how many pages one write may hold: every page of 1,024 scenes.
	MaxPages = 16384
	// maxTypes is how many payload types one fetch may name; no game declares as many for an actor.
	maxTypes = 4096
)

// What an answer or a statement may hold.
const (
	// fetchCount is the most posts in an answer, which the actor handles before it serves others.
	fetchCount = 256
	// fetchBytes is the size in bytes at which an answer takes no further post, so that it nearly
	// always fits one NATS message.
	fetchBytes = 512 << 10
	// inlinePayload is the largest payload, in bytes, that is read with the list of posts. A larger
	// one is read only once it is known to fit the answer.
	inlinePayload = 4096
	// postsPerStatement bounds both a statement's parameters and the variants that are prepared.
	postsPerStatement = 32
	// sweepCount is the most posts that one sweep takes, and so the most actors in one wake-up.
	sweepCount = 512
	// pruneCount is the most keys that one pruning deletes, so that it holds up no save.
	pruneCount = 4096
	// backlogCount is where counting posts stops, so that a report is cheap however many wait.
	backlogCount = 10_000
	// maxReason is how many bytes are kept of the reason for parking a post.
	maxReason = 2048
	// maxStrikes is how many owners a post may fail before it is parked.
	maxStrikes = 3
)

// When posts wake their recipients.
const (
	// headStart is how long a new post is left to the wake-up that its sender makes.
	headStart = time.Second
	// firstBackoff is the time between a post's first two wake-ups. It doubles up to maxBackoff, so
	// that a post that nobody can take yet costs next to nothing.
	firstBackoff = 2 * time.Second
	maxBackoff   = 5 * time.Minute
	// keyLifetime is how long an idempotency key is kept: longer than a shop repeats a purchase.
	keyLifetime = 30 * 24 * time.Hour
)

// How long the database is waited for.
const (
	// connectTimeout ends an attempt to reach a server that does not answer.
	connectTimeout = 5 * time.Second
	// lockTimeout is how long one request may hold up its batch by waiting for a PostgreSQL row.
	lockTimeout = time.Second
	// stallTimeout is how long PostgreSQL lets a silent worker keep its locks, and how long a worker
	// waits for another process to finish writing an SQLite file.
	stallTimeout = 5 * time.Second
	// statementTimeout ends a PostgreSQL statement that nobody waits for any more.
	statementTimeout = 10 * time.Second
	// busyPause is the time between attempts to set up an SQLite file that another process is setting up.
	busyPause = 20 * time.Millisecond
	// postgresConnections is the size of the pool: one for each of a worker's lanes, and its sweeper.
	postgresConnections = 8
)
