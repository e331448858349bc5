package cluster

import (
	"errors"
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/waystone-engine/waystone/internal/clustered"
)

var errUnknownType = errors.New("this node does not know the type")

// hot is a message that a Codec decodes.
type hot interface {
	WireName() string
	AppendWire([]byte) []byte
}

// pack puts a message in the letter, encoding it into the buffer.
func (l *letter) pack(buffer []byte, message any) (err error) {
	if envelope, ok := message.(*actor.MessageEnvelope); ok {
		message = envelope.Message
		l.senderAddress, l.senderID = envelope.Sender.GetAddress(), envelope.Sender.GetId()
		l.request = uint64(envelope.Sender.GetRequestId())
		for key, value := range envelope.Header {
			l.header = append(l.header, key, value)
		}
	}
	switch message := message.(type) {
	case hot:
		l.typeName, l.payload = message.WireName(), message.AppendWire(buffer)
	case proto.Message:
		l.typeName = string(proto.MessageName(message))
		l.payload, err = proto.MarshalOptions{}.MarshalAppend(buffer, message)
	default:
		err = fmt.Errorf("%T is not a protobuf message", message)
	}
	return err
}

// unpack undoes pack.
func (l *letter) unpack(codecs []clustered.Codec) (any, error) {
	message, err := l.decode(codecs)
	if err != nil || l.senderID == "" && len(l.header) == 0 {
		return message, err
	}
	envelope := &actor.MessageEnvelope{Message: message, Sender: l.sender()}
	for i := 1; i < len(l.header); i += 2 {
		envelope.SetHeader(l.header[i-1], l.header[i])
	}
	return envelope, nil
}

// sender returns the actor that awaits an answer, or nil.
func (l *letter) sender() *actor.PID {
	if l.senderID == "" {
		return nil
	}
	return &actor.PID{Address: l.senderAddress, Id: l.senderID, RequestId: uint32(l.request)}
}

func (l *letter) decode(codecs []clustered.Codec) (any, error) {
	for _, codec := range codecs {
		if codec.Name == l.typeName {
			return codec.Decode(l.payload)
		}
	}
	messageType, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(l.typeName))
	if err != nil {
		return nil, errUnknownType
	}
	message := messageType.New().Interface()
	return message, proto.Unmarshal(l.payload, message)
}
