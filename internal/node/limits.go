package node

import "time"

const (
	// rejoinEvery is the pause between attempts to join again after an eviction.
	rejoinEvery = 500 * time.Millisecond
	// joinTimeout bounds one such attempt.
	joinTimeout = 10 * time.Second
	// keysEvery is how often the key file is read again.
	keysEvery = 5 * time.Second
	// redirectPatience is how long a draining node waits for its clients to resume elsewhere. The
	// rest do so as after a crash.
	redirectPatience = 5 * time.Second
	// farewellTimeout bounds each of telling the last clients and leaving the cluster.
	farewellTimeout = 2 * time.Second
	// pollEvery is how often a drain counts the connections.
	pollEvery = 10 * time.Millisecond
	// repeatEvery is how often an operator's request is sent again until it is answered.
	repeatEvery = 500 * time.Millisecond
	// replyMailbox is how many replies may wait for one such request.
	replyMailbox = 16
)
