// Package wire owns the bytes of both handshakes and the encryption of datagrams, for both ends. It
// does no I/O. docs/protocol.md specifies it.
package wire

import "github.com/waystone-engine/waystone/internal/link"

// Sizes, in bytes.
const (
	// MaxDatagram is 1,200, which passes unfragmented over any path that carries IPv6.
	MaxDatagram = link.MaxPacket + Overhead
	// Overhead is what sealing adds to a packet.
	Overhead = HeaderSize + tagSize
	// HeaderSize is a sealed datagram's kind, link id and counter.
	HeaderSize = 6
	// MinGreeting is what a greeting is padded to, so that the answer, which may not be longer, has
	// room for a reason.
	MinGreeting = 320

	tagSize   = 16
	keySize   = 32
	noiseSize = keySize + tagSize // what a Noise message adds to its payload
)

// replayWindow is how many datagrams late one may be. It is more than the link's own window, which
// would drop an older one anyway.
const replayWindow = 64
