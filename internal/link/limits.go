package link

import "time"

// ProtocolVersion is agreed in the handshake. Raise it when an older client could misread a packet.
const ProtocolVersion = 1

// Sizes, in bytes.
const (
	// MaxPacket is what remains of a 1,200-byte datagram after its 6-byte header and 16-byte tag.
	MaxPacket = 1178
	// MaxUnreliable is the largest unreliable body. Room says how much of it is free.
	MaxUnreliable = MaxPacket - maxHeader
	// MaxMessage is a game's 256 KiB and room for the protobuf around it.
	MaxMessage = 256<<10 + 4<<10
	// MaxQueued bounds the reliable data that a peer has not confirmed. Past it, Send fails.
	MaxQueued = 1 << 20

	// streamWindow is how far past its first unconfirmed byte a sender may go, and so how much a
	// receiver must hold out of order.
	streamWindow = 64 << 10
	// keptBuffer is the largest buffer that is kept once empty: enough that ordinary commands and
	// events allocate nothing.
	keptBuffer = 512
)

// Counts.
const (
	// maxInFlight is one packet fewer than a header confirms.
	maxInFlight = 32
	// maxBulkInFlight stops reliable data from causing more packets. The other half of the window
	// is for a packet a tick, at 30 ticks a second and a round trip of 500 ms.
	maxBulkInFlight = 16
	// remembered is how many sent packets can still be confirmed: those in flight, and those that
	// they overtook. It is at most the 64 bits of a word.
	remembered = 2 * maxInFlight
	// overtakenBy is how many packets newer a confirmed one must be for a packet to count as lost.
	overtakenBy = 3
	// ackAfterPackets unconfirmed packets are answered at once, so that neither a burst nor a peer
	// that alone has something to say waits for its window.
	ackAfterPackets = 5
	// maxTags bounds the tagged messages in the send queue. Past it, Send fails.
	maxTags = 16 << 10
	// maxGaps bounds the holes in received data. A sender fills holes first, so it makes about one
	// for each packet in flight. A packet that would make more is not confirmed.
	maxGaps = 2 * remembered
	// keptEntries is the largest list of tags or spans that is kept once empty.
	keptEntries = 8
)

// Times.
const (
	// KeepAlive is the longest that an endpoint stays silent.
	KeepAlive = 250 * time.Millisecond
	// AckDelay is how long the ack of reliable data waits for a packet to ride in. It is longer
	// than a tick, so steady play sends no extra packets.
	AckDelay = 50 * time.Millisecond

	// resendSlack is added to the round trip before a resend: the peer's AckDelay, and as much
	// again for how seldom it asks Due.
	resendSlack = 2 * AckDelay
	// firstResend is the resend timeout until a round trip has been measured.
	firstResend = 300 * time.Millisecond
)
