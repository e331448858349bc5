package cluster

import (
	"encoding/binary"
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// A batch is one message on the bus from one node to another: the byte wireVersion, the sender's
// address with a varint length, then letters. Each letter is a 32-bit little-endian length and
// protobuf fields. A receiver skips fields and kinds that it does not know, which is how to add more.
const wireVersion = 1

var errMalformed = errors.New("malformed batch")

type letterKind uint64

const (
	toID     letterKind = iota + 1 // a message for the actor whose id is to
	toName                         // a message for the actor whose name is to
	toSystem                       // a system message for the actor whose id is to
	refusal                        // the receiver's message of typeName could not be decoded
	marker                         // follows the way of mail to a name; answered with flushed
	flushed                        // the marker of this number has caught up with the actor
	moved                          // the name is not at the sender, but at address
	adopt                          // the name's owner record, at revision number, names the receiver
	refresh                        // the members have changed
	goodbye                        // the sender knows that the receiver is no member, and sends no more
)

type letter struct {
	kind     letterKind
	to       string
	typeName string
	payload  []byte
	// address is the node that forwarded mail came from, or the subject of moved.
	address string
	number  uint64
	hops    uint64
	// deliberate is 1 in an adopt that a Move caused.
	deliberate uint64
	// The sender and the header of an actor.MessageEnvelope. The header alternates keys and values.
	senderAddress, senderID string
	request                 uint64
	header                  []string
}

const (
	fieldKind protowire.Number = iota + 1
	fieldTo
	fieldTypeName
	fieldPayload
	fieldAddress
	fieldNumber
	fieldHops
	fieldDeliberate
	fieldSenderAddress
	fieldSenderID
	fieldRequest
	fieldHeader
)

func beginBatch(dst []byte, from string) []byte {
	return protowire.AppendString(append(dst, wireVersion), from)
}

func appendLetter(dst []byte, l *letter) []byte {
	start := len(dst)
	dst = append(dst, 0, 0, 0, 0)
	dst = appendNumber(dst, fieldKind, uint64(l.kind))
	dst = appendText(dst, fieldTo, l.to)
	dst = appendText(dst, fieldTypeName, l.typeName)
	dst = appendText(dst, fieldPayload, l.payload)
	dst = appendText(dst, fieldAddress, l.address)
	dst = appendNumber(dst, fieldNumber, l.number)
	dst = appendNumber(dst, fieldHops, l.hops)
	dst = appendNumber(dst, fieldDeliberate, l.deliberate)
	dst = appendText(dst, fieldSenderAddress, l.senderAddress)
	dst = appendText(dst, fieldSenderID, l.senderID)
	dst = appendNumber(dst, fieldRequest, l.request)
	for _, text := range l.header {
		dst = protowire.AppendString(protowire.AppendTag(dst, fieldHeader, protowire.BytesType), text)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

func appendNumber(dst []byte, field protowire.Number, value uint64) []byte {
	if value == 0 {
		return dst
	}
	return protowire.AppendVarint(protowire.AppendTag(dst, field, protowire.VarintType), value)
}

func appendText[T string | []byte](dst []byte, field protowire.Number, value T) []byte {
	if len(value) == 0 {
		return dst
	}
	dst = protowire.AppendTag(dst, field, protowire.BytesType)
	return append(protowire.AppendVarint(dst, uint64(len(value))), value...)
}

// readBatch calls handle for each letter up to the first that is malformed. Payloads share the data.
func readBatch(data []byte, handle func(from string, l letter)) error {
	if len(data) == 0 || data[0] != wireVersion {
		return errMalformed
	}
	from, size := protowire.ConsumeString(data[1:])
	if size < 0 || !isAddress(from) {
		return errMalformed
	}
	for data = data[1+size:]; len(data) > 0; {
		if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
			return errMalformed
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		l, err := readLetter(data[4:end])
		if err != nil {
			return err
		}
		handle(from, l)
		data = data[end:]
	}
	return nil
}

func readLetter(data []byte) (l letter, err error) {
	for len(data) > 0 {
		field, wireType, size := protowire.ConsumeTag(data)
		if size < 0 {
			return l, errMalformed
		}
		data = data[size:]
		switch wireType {
		case protowire.VarintType:
			var value uint64
			value, size = protowire.ConsumeVarint(data)
			l.setNumber(field, value)
		case protowire.BytesType:
			var value []byte
			value, size = protowire.ConsumeBytes(data)
			l.setText(field, value)
		default:
			size = protowire.ConsumeFieldValue(field, wireType, data)
		}
		if size < 0 {
			return l, errMalformed
		}
		data = data[size:]
	}
	return l, nil
}

func (l *letter) setNumber(field protowire.Number, value uint64) {
	switch field {
	case fieldKind:
		l.kind = letterKind(value)
	case fieldNumber:
		l.number = value
	case fieldHops:
		l.hops = value
	case fieldDeliberate:
		l.deliberate = value
	case fieldRequest:
		l.request = value
	}
}

func (l *letter) setText(field protowire.Number, value []byte) {
	switch field {
	case fieldTo:
		l.to = string(value)
	case fieldTypeName:
		l.typeName = string(value)
	case fieldPayload:
		l.payload = value[:len(value):len(value)]
	case fieldAddress:
		l.address = string(value)
	case fieldSenderAddress:
		l.senderAddress = string(value)
	case fieldSenderID:
		l.senderID = string(value)
	case fieldHeader:
		if len(l.header) < 2*maxHeaders {
			l.header = append(l.header, string(value))
		}
	}
}
