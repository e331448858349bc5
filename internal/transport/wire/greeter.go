package wire

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/flynn/noise"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// Greeter is a client's side of one UDP handshake.
type Greeter struct {
	prologue, hello []byte
	secret          [32]byte
	ephemeral       [keySize]byte
	handshake       *noise.HandshakeState
}

// Greet returns a client's first datagram, to be repeated until Read takes an answer. random
// supplies the client's ephemeral key.
func Greet(ticket []byte, secret [32]byte, hello *messages.Hello, random io.Reader) (*Greeter, []byte, error) {
	payload, err := proto.Marshal(hello)
	if err != nil {
		return nil, nil, fmt.Errorf("encoding the hello: %w", err)
	}
	size := greetingHeader + len(ticket) + noiseSize + len(payload)
	if size > MaxDatagram {
		return nil, nil, errLongTicket(ticket)
	}
	padding := max(0, MinGreeting-size)
	prologue := binary.BigEndian.AppendUint16([]byte(greetingStart), link.ProtocolVersion)
	prologue = binary.BigEndian.AppendUint16(prologue, uint16(len(ticket)))
	prologue = binary.BigEndian.AppendUint16(prologue, uint16(padding))

	g := &Greeter{prologue: slices.Concat(prologue, ticket, make([]byte, padding)), hello: payload, secret: secret}
	if _, err := io.ReadFull(random, g.ephemeral[:]); err != nil {
		return nil, nil, fmt.Errorf("making an ephemeral key: %w", err)
	}
	greeting, err := g.start()
	return g, greeting, err
}

func errLongTicket(ticket []byte) error {
	return fmt.Errorf("a ticket of %d bytes does not fit a handshake: use the one that the login returned", len(ticket))
}

// start gives the same greeting each time.
func (g *Greeter) start() (greeting []byte, err error) {
	if g.handshake, err = newHandshake(true, g.prologue, g.secret, bytes.NewReader(g.ephemeral[:])); err == nil {
		greeting, _, _, err = g.handshake.WriteMessage(slices.Clone(g.prologue), g.hello)
	}
	if err != nil {
		return nil, fmt.Errorf("starting a handshake: %w", err)
	}
	return greeting, nil
}

// Read takes a datagram that may answer greeting. The session is set if the node accepted. After an
// error the handshake can still succeed.
func (g *Greeter) Read(greeting, datagram []byte) (Answer, *Session, error) {
	switch {
	case len(datagram) == 3+echoSize && datagram[0] == typeVersion && bytes.HasSuffix(greeting, datagram[3:]):
		answer, err := parseVersion(datagram[1:3])
		return answer, nil, err
	case len(datagram) <= 1+noiseSize || datagram[0] != typeAnswer:
		return Answer{}, nil, ErrMalformed
	}
	verdict, toNode, toClient, err := g.handshake.ReadMessage(nil, datagram[1:])
	if err != nil {
		// The library does not undo a read that fails on a point of low order.
		if _, err := g.start(); err != nil {
			return Answer{}, nil, err
		}
		return Answer{}, nil, ErrForged
	}
	if len(verdict) == 5 && verdict[0] == verdictAccepted {
		return Answer{}, newSession(binary.BigEndian.Uint32(verdict[1:])&MaxID, toNode, toClient), nil
	}
	answer, err := parseRefusal(verdict)
	return answer, nil, err
}

func parseVersion(field []byte) (Answer, error) {
	version := int(binary.BigEndian.Uint16(field))
	if version == 0 || version == link.ProtocolVersion {
		return Answer{}, ErrMalformed
	}
	return Answer{OtherVersion: version}, nil
}
