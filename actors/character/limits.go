package character

import "time"

const (
	// saveAfter is how long a change of the sheet waits for its save, if nothing asks for one sooner.
	saveAfter = time.Second
	// idleAfter is how long a logged-out character stays loaded, for a quick return or more posts.
	idleAfter = 10 * time.Second
	// linger is how long a character stays in its shard once its connection is gone or in doubt.
	linger = 20 * time.Second
	// maxFormer is how many earlier connections are remembered, so that their late mail is not taken for a login.
	maxFormer = 8
	// endedRepeats is how often an earlier connection is told why it ended.
	endedRepeats = 4

	// maxDeliveries and maxDeliveryBytes bound what the client has not confirmed. Past them it is too slow, and is logged out.
	maxDeliveries    = 8192
	maxDeliveryBytes = 4 << 20
	// deliveryWindow is how many unconfirmed bytes go to the connection, whose own queue is a little larger.
	deliveryWindow = 512 << 10
	// maxCommands bounds the commands that wait for results. A connection holds half as many.
	maxCommands = 128
	// maxGroups is how many groups a character may belong to.
	maxGroups = 64
)
