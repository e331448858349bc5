package lasting

import "time"

// Loading and saving.
const (
	// maxEarly is how many messages wait for a load. More are dropped; their senders repeat them.
	maxEarly = 4096
	// loadPatience is how long a load goes on after the last message that needed it.
	loadPatience = 30 * time.Second
	// A request to the store is repeated after firstRetry, doubling up to lastRetry.
	firstRetry = 250 * time.Millisecond
	lastRetry  = 2 * time.Second
	// A reload after a panic waits firstReload, doubling up to lastReload while the panics go on.
	firstReload = 50 * time.Millisecond
	lastReload  = 5 * time.Second
	// warnEvery keeps a fault that repeats from flooding the log.
	warnEvery = 5 * time.Second
)

// Handing over.
const (
	// handOverPatience is how long an actor tries to get ready, serving all the while.
	handOverPatience = 15 * time.Second
	// maxFreeze is how long an actor stands still for its last save before it serves again.
	maxFreeze = 2 * time.Second
)

// Posts. A save holds at most these, which keeps it within one message of the bus.
const (
	maxUnsavedPosts     = 1024
	maxUnsavedPostBytes = 8 << 20
	maxTimers           = 1024
)

// Asks and slow work.
const (
	askTimeout  = 5 * time.Second
	workTimeout = 10 * time.Second
)

// Commands.
const (
	// callerLife is how long a character's results are kept after its last command. It is far
	// longer than a client tries to resume, and than clocks differ.
	callerLife = 10 * time.Minute
	// maxCallerBytes and maxLedgerBytes bound the results that one character, and all, have not yet
	// taken. Past them, commands are refused.
	maxCallerBytes = 256 << 10
	maxLedgerBytes = 4 << 20
	// entryBytes is what a caller or a result counts for besides its contents.
	entryBytes = 32
	// ageSlack covers the time on the way that a command's age leaves out.
	ageSlack = 2 * time.Second
)

// Notices.
const (
	// noticeLife is how long a sender repeats notices to a recipient that confirms none.
	noticeLife = time.Minute
	// maxNotices and maxNoticeBytes bound what waits for one recipient, and maxAllNoticeBytes for
	// all. More are dropped and counted.
	maxNotices        = 4096
	maxNoticeBytes    = 1 << 20
	maxAllNoticeBytes = 12 << 20
	// maxSenders bounds the senders whose last notice is remembered.
	maxSenders = 16384
)
