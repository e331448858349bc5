package mailbox

const (
	// defaultLimit is how many messages wait for an actor whose Options name no limit.
	defaultLimit = 1024

	// inlineTurn is how many messages an inline actor handles on a sender's goroutine. The rest get a
	// goroutine of their own, so that a busy actor cannot keep a socket's reader from its socket.
	inlineTurn = 64

	// firstStack bytes, doubled by the runtime, hold a tick or a frame's snapshots.
	firstStack = 6 << 10
	// firstRing is the slots that a ring starts with. Most actors never have more messages waiting.
	firstRing = 4

	// keptRing is the most slots that an empty ring keeps, so that one burst does not hold memory for good.
	keptRing = 1024
)
