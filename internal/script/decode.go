package script

import (
	"errors"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// ErrInvalid marks a message that no handler may see.
var ErrInvalid = errors.New("invalid message")

// DecodeUntrusted decodes what a client sent, and refuses NaN and infinity in any field.
func DecodeUntrusted(data []byte, into proto.Message) error {
	options := proto.UnmarshalOptions{RecursionLimit: maxDepth, DiscardUnknown: true}
	if err := options.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	if field := nonFinite(data, into.ProtoReflect().Descriptor()); field != nil {
		return fmt.Errorf("%w: %s holds NaN or infinity", ErrInvalid, field.FullName())
	}
	return nil
}

// nonFinite finds a field that holds NaN or infinity. It reads the encoded form, which costs a
// tenth of reflection, and relies on that having been decoded without error.
func nonFinite(data []byte, message protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	for len(data) > 0 {
		number, wire, tag := protowire.ConsumeTag(data)
		size := protowire.ConsumeFieldValue(number, wire, data[max(tag, 0):])
		if tag < 0 || size < 0 {
			return nil
		}
		value := data[tag : tag+size]
		data = data[tag+size:]
		if wire == protowire.VarintType {
			continue
		}
		if field := message.Fields().ByNumber(number); field != nil {
			if found := nonFiniteIn(field, wire, value); found != nil {
				return found
			}
		}
	}
	return nil
}

func nonFiniteIn(field protoreflect.FieldDescriptor, wire protowire.Type, value []byte) protoreflect.FieldDescriptor {
	if wire == protowire.BytesType {
		value, _ = protowire.ConsumeBytes(value)
	}
	switch field.Kind() {
	case protoreflect.FloatKind:
		for ; len(value) >= 4; value = value[4:] {
			if bits, _ := protowire.ConsumeFixed32(value); math.Float32frombits(bits)*0 != 0 {
				return field
			}
		}
	case protoreflect.DoubleKind:
		for ; len(value) >= 8; value = value[8:] {
			if bits, _ := protowire.ConsumeFixed64(value); math.Float64frombits(bits)*0 != 0 {
				return field
			}
		}
	case protoreflect.MessageKind:
		if wire == protowire.BytesType {
			return nonFinite(value, field.Message())
		}
	case protoreflect.GroupKind:
		if wire == protowire.StartGroupType {
			return nonFinite(value, field.Message())
		}
	default:
	}
	return nil
}

// Encode encodes a message of the game, unless it is larger than a limit.
func Encode(what string, message proto.Message, limit int) ([]byte, error) {
	if message == nil {
		return nil, fmt.Errorf("the %s is nil", what)
	}
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(message)
	if err != nil {
		return nil, fmt.Errorf("the %s %s cannot be encoded: %w", what, proto.MessageName(message), err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("the %s %s has %d bytes: the limit is %d", what, proto.MessageName(message), len(data), limit)
	}
	return data, nil
}
