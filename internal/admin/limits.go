package admin

import "time"

const (
	// workTimeout is how long a node works on any request but a drain. It outlasts a lost node's
	// eviction and the reload of its actors.
	workTimeout = 8 * time.Second
	// statusTimeout is how long a list waits for one node.
	statusTimeout = 2 * time.Second
	// maxWorking is how many requests of one kind a node works on at once. More are refused as busy.
	maxWorking = 512
	// maxRequest is the largest request in bytes: the JSON of the largest post.
	maxRequest = 512 << 10
	// maxKey is the longest idempotency key in bytes.
	maxKey = 256
	// maxParkedBytes is the size at which a list of parked posts leaves out their messages, and
	// maxParkedReason the bytes of each reason, so that the list fits one NATS message.
	maxParkedBytes  = 256 << 10
	maxParkedReason = 512
	// maxError is the longest error text in bytes, since it may quote a request.
	maxError = 2048
)
