package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/flynn/noise"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// The first byte of a node's datagram in a handshake.
const (
	typeAnswer  = 2
	typeVersion = 3
)

const (
	// greetingStart and the version after it are the same in every version of the protocol.
	greetingStart  = "\x01WAY"
	greetingHeader = len(greetingStart) + 2 + 2 + 2 // version, ticket length, padding length
	// echoSize bytes of a greeting's end come back in a version notice. Nobody off the path can
	// guess them, so nobody there can forge one.
	echoSize = 8
)

// ErrVersion marks a first message in another version of the protocol.
var ErrVersion = errors.New("another version of the protocol")

func newHandshake(initiator bool, prologue []byte, secret [32]byte, random io.Reader) (*noise.HandshakeState, error) {
	return noise.NewHandshakeState(noise.Config{
		CipherSuite:  noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashSHA256),
		Pattern:      noise.HandshakeNN,
		Initiator:    initiator,
		Prologue:     prologue,
		PresharedKey: secret[:],
		Random:       random,
	})
}

// IsGreeting says whether a datagram starts like a client's first one, of any version.
func IsGreeting(datagram []byte) bool {
	return len(datagram) >= MinGreeting && len(datagram) <= MaxDatagram && bytes.HasPrefix(datagram, []byte(greetingStart))
}

// VersionNotice is the answer to a greeting that failed with ErrVersion.
func VersionNotice(greeting []byte) []byte {
	notice := binary.BigEndian.AppendUint16([]byte{typeVersion}, link.ProtocolVersion)
	return append(notice, greeting[len(greeting)-echoSize:]...)
}

// Greeting is a node's side of a UDP handshake. Its steps are ParseGreeting, Open, and then Accept
// or Refuse, which alone are expensive.
type Greeting struct {
	// Ticket is sealed, and points into the datagram.
	Ticket []byte

	prologue, message []byte
	handshake         *noise.HandshakeState
}

// ParseGreeting fails with ErrMalformed or ErrVersion.
func ParseGreeting(datagram []byte) (*Greeting, error) {
	if !IsGreeting(datagram) {
		return nil, ErrMalformed
	}
	fields := datagram[len(greetingStart):]
	if binary.BigEndian.Uint16(fields) != link.ProtocolVersion {
		return nil, ErrVersion
	}
	ticketEnd := greetingHeader + int(binary.BigEndian.Uint16(fields[2:]))
	prologueEnd := ticketEnd + int(binary.BigEndian.Uint16(fields[4:]))
	if prologueEnd+noiseSize > len(datagram) {
		return nil, ErrMalformed
	}
	return &Greeting{Ticket: datagram[greetingHeader:ticketEnd], prologue: datagram[:prologueEnd], message: datagram[prologueEnd:]}, nil
}

// Open checks that the greeting was made with the ticket's secret. random supplies the node's
// ephemeral key.
func (g *Greeting) Open(secret [32]byte, random io.Reader) (*messages.Hello, error) {
	var err error
	if g.handshake, err = newHandshake(false, g.prologue, secret, random); err != nil {
		return nil, fmt.Errorf("starting a handshake: %w", err)
	}
	payload, _, _, err := g.handshake.ReadMessage(nil, g.message)
	if err != nil {
		return nil, ErrForged
	}
	return parseHello(payload)
}

// Accept returns the answer that gives the client this link id, and the link's keys.
func (g *Greeting) Accept(id uint32) ([]byte, *Session, error) {
	verdict := binary.BigEndian.AppendUint32([]byte{verdictAccepted}, id)
	answer, toNode, toClient, err := g.handshake.WriteMessage([]byte{typeAnswer}, verdict)
	if err != nil {
		return nil, nil, ErrMalformed // the client's key is a point of low order
	}
	return answer, newSession(id, toClient, toNode), nil
}

// Refuse returns the answer that carries closed. It is never longer than the greeting.
func (g *Greeting) Refuse(closed *messages.Closed) ([]byte, error) {
	answer, _, _, err := g.handshake.WriteMessage([]byte{typeAnswer}, refusal(closed, MinGreeting-1-noiseSize))
	if err != nil {
		return nil, ErrMalformed
	}
	return answer, nil
}
