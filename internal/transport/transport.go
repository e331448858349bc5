// Package transport owns the seam between the ways that packets reach a node, which are its
// subpackages udp and ws, and the connections that take them. The client's side is in dial.
package transport

import (
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/messages"
)

// Link is the way to one client. Its methods are safe from any goroutine, and inside a Receiver or
// an Acceptor. It has no timeout of its own: whoever accepted it must close it.
type Link interface {
	// Send copies a plaintext packet of up to link.MaxPacket bytes. It never blocks, and may lose it.
	Send(packet []byte)
	// Close forgets the link, after the packets already sent. Closing twice is harmless.
	Close()
}

// Receiver takes one client's packets, one call at a time.
type Receiver interface {
	// Packet gets an authentic packet. It must not block or keep the slice.
	Packet(plaintext []byte)
	// Closed says that the transport lost the link. It is the last call, and does not follow
	// Link.Close.
	Closed()
}

// Acceptor decides who gets a link. It is called from several goroutines, and must not block.
type Acceptor interface {
	// Admit returns nil, or why this node takes no link now, which the handshake's answer passes on.
	// It must change nothing, because the message that led to it may be a replay.
	Admit(keys.Ticket) *messages.Closed
	// Accept is called once the client has proved that it holds the ticket's secret. Nil refuses.
	Accept(keys.Ticket, *messages.Hello, Link) Receiver
}

// Drainer is an Acceptor that batches what it is given.
type Drainer interface {
	// Drained follows each round of packets. Rounds on different goroutines may overlap.
	Drained()
}

// Corker batches sends into few system calls. Any goroutine may use it, and pairs may overlap.
type Corker interface {
	// Cork holds sends back. While nobody has corked, a send goes at once.
	Cork()
	// Uncork sends all that is held, whoever else has corked.
	Uncork()
}
