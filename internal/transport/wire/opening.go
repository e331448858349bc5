package wire

import (
	"encoding/binary"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// Opening is a client's first WebSocket message. Only TLS hides its secret.
type Opening struct {
	Ticket []byte
	Secret [32]byte
	Hello  *messages.Hello
}

// Marshal encodes o.
func (o Opening) Marshal() ([]byte, error) {
	hello, err := proto.Marshal(o.Hello)
	if err != nil {
		return nil, fmt.Errorf("encoding the hello: %w", err)
	}
	header := binary.BigEndian.AppendUint16(nil, link.ProtocolVersion)
	header = binary.BigEndian.AppendUint16(header, uint16(len(o.Ticket)))
	message := slices.Concat(header, o.Ticket, o.Secret[:], hello)
	if len(message) > link.MaxPacket {
		return nil, errLongTicket(o.Ticket)
	}
	return message, nil
}

// ParseOpening fails with ErrMalformed or ErrVersion. The ticket points into message.
func ParseOpening(message []byte) (o Opening, err error) {
	if len(message) >= 2 && binary.BigEndian.Uint16(message) != link.ProtocolVersion {
		return o, ErrVersion
	}
	if len(message) < 4 {
		return o, ErrMalformed
	}
	length, rest := int(binary.BigEndian.Uint16(message[2:])), message[4:]
	if len(rest) < length+len(o.Secret) {
		return o, ErrMalformed
	}
	o.Ticket, o.Secret = rest[:length], [32]byte(rest[length:])
	o.Hello, err = parseHello(rest[length+len(o.Secret):])
	return o, err
}

// Marshal encodes a as the node's first WebSocket message.
func (a Answer) Marshal() []byte {
	switch {
	case a.Refused != nil:
		return refusal(a.Refused, link.MaxPacket)
	case a.OtherVersion != 0:
		return binary.BigEndian.AppendUint16([]byte{verdictVersion}, uint16(a.OtherVersion))
	}
	return []byte{verdictAccepted}
}

// ParseAnswer decodes the node's first WebSocket message.
func ParseAnswer(message []byte) (Answer, error) {
	switch {
	case len(message) == 1 && message[0] == verdictAccepted:
		return Answer{}, nil
	case len(message) == 3 && message[0] == verdictVersion:
		return parseVersion(message[1:])
	}
	return parseRefusal(message)
}
