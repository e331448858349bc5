package client

import (
	"sync"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/waystone-engine/waystone/messages"
)

// typeIndex finds the message types of the protobuf registry by their ids on the wire.
type typeIndex struct {
	mu      sync.Mutex
	indexed int // how many types the registry had when byID was built
	byID    map[uint32]protoreflect.MessageType
}

// registry mirrors protoregistry.GlobalTypes, and so is shared by all clients as that is.
var registry typeIndex

// find returns nil if no type has the id, or if two have, since a guess could be the wrong one.
func (x *typeIndex) find(id uint32) protoreflect.MessageType {
	x.mu.Lock()
	defer x.mu.Unlock()
	if count := protoregistry.GlobalTypes.NumMessages(); count != x.indexed {
		x.indexed, x.byID = count, make(map[uint32]protoreflect.MessageType, count)
		protoregistry.GlobalTypes.RangeMessages(func(t protoreflect.MessageType) bool {
			key := messages.TypeID(t.Descriptor().FullName())
			if _, taken := x.byID[key]; taken {
				t = nil
			}
			x.byID[key] = t
			return true
		})
	}
	return x.byID[id]
}

func typeOf(m proto.Message) uint32 {
	return messages.TypeID(proto.MessageName(m))
}
