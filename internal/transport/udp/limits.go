package udp

import "time"

// The socket.
const (
	// batchSize datagrams go in one system call: an arena of 50 fits, and the call stays short.
	batchSize = 64
	// fetchAhead is how many datagrams before its turn a connection is prefetched.
	fetchAhead = 4
	// batchesPerRound ends a round that the socket keeps filling, so that what the round has
	// gathered moves on.
	batchesPerRound = 16
	// helpAfterBatches full ones in a row, about a millisecond's work, wake another goroutine.
	helpAfterBatches = 8
	// maxDrainers bounds the goroutines that read the socket. They share its lock in the kernel.
	maxDrainers = 8
	// socketBuffer bytes are asked for each way, for the datagrams between two rounds. Linux grants
	// no more than net.core.rmem_max and wmem_max.
	socketBuffer = 4 << 20
	// retryAfter is the pause after a socket fails in a way that may pass.
	retryAfter = time.Millisecond
)

// Handshakes.
const (
	// maxGreetings wait for the one goroutine that answers them, which is about half a second's
	// work. Past it they are dropped, and their clients repeat them.
	maxGreetings = 2048
	// handshakeLife is how long an answer is kept for repeats, and its keys for a first packet.
	handshakeLife = 10 * time.Second
	// maxHandshakes are kept, at under 1 KiB each. Past it the oldest goes.
	maxHandshakes = 16 << 10
	// maxPerCharacter handshakes are answered within handshakeLife, so that one ticket cannot
	// occupy the node from many addresses.
	maxPerCharacter = 64
	// maxPerGreeting addresses get an answer to the same greeting within handshakeLife, so that
	// replays cannot use up maxPerCharacter.
	maxPerGreeting = 4
)

// tokenSize bytes prove an address. A probe is then shorter than any packet with an ack header, and
// at a link's packet rate a guess takes months.
const tokenSize = 4
