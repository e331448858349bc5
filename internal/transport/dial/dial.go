// Package dial owns the client's side of both transports: it shakes hands and returns a Conn that
// carries plaintext packets. It imports nothing of the server.
package dial

import (
	"fmt"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// Conn is a client's link to one node.
type Conn interface {
	// Send copies a packet of up to link.MaxPacket bytes. It does not wait for the network, may lose
	// the packet, and is safe from any goroutine. An error means that the link is probably lost.
	Send(packet []byte) error
	// Receive waits for the next authentic packet, which is valid until the next call. It is for
	// one goroutine at a time. An error means that the link is lost.
	Receive() ([]byte, error)
	// Close ends the link and interrupts Receive.
	Close() error
}

// PacketConn is a datagram socket that is connected to one node, as net.Dial("udp", …) returns.
// Close must interrupt Read.
type PacketConn interface {
	Read(datagram []byte) (int, error)
	Write(datagram []byte) (int, error)
	Close() error
}

// RefusedError is a node's answer that it takes no link.
type RefusedError struct{ Closed *messages.Closed }

func (e *RefusedError) Error() string {
	return "the node refused the link: " + e.Closed.GetReason()
}

// VersionError is a node's answer that it speaks another version of the protocol.
type VersionError struct{ Server int }

func (e *VersionError) Error() string {
	return fmt.Sprintf("the node speaks protocol %d and this client %d: update the older one", e.Server, link.ProtocolVersion)
}

// failure is nil if the node accepted.
func failure(answer wire.Answer) error {
	switch {
	case answer.Refused != nil:
		return &RefusedError{Closed: answer.Refused}
	case answer.OtherVersion != 0:
		return &VersionError{Server: answer.OtherVersion}
	}
	return nil
}

func checkSize(packet []byte) error {
	if len(packet) == 0 || len(packet) > link.MaxPacket {
		return fmt.Errorf("a packet of %d bytes cannot be sent: use 1 to %d", len(packet), link.MaxPacket)
	}
	return nil
}
