package script

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/messages"
)

// Kind is what characters, scenes and gameplay actors all declare: a state, and handlers of messages.
type Kind struct {
	// Label names the kind in errors, as in `scene "wilds"`.
	Label    string
	State    protoreflect.MessageType
	MaxState int
	Version  uint32
	Upgrade  func(state proto.Message, from uint32) error

	handlers map[route]*Handler
	commands map[uint32]*Handler
}

type route struct {
	kind    messages.CallKind
	message string
}

// Handler takes one type of message.
type Handler struct {
	Type protoreflect.MessageType
	// Lasting makes a command's result wait for the actor's save.
	Lasting bool
	Claim   bool
	Run     func(host any, from Origin, message proto.Message) error
}

// Origin is where a message came from.
type Origin struct {
	Sender string
	// Reason is why a post came back.
	Reason string
	// Player and Past are a *world.Player and a world.View, for a shard's commands and claims.
	Player, Past any
}

// Name is the full name of the handler's message type.
func (h *Handler) Name() string { return string(h.Type.Descriptor().FullName()) }

// Handle adds a handler, unless its message has one.
func (k *Kind) Handle(kind messages.CallKind, handler *Handler) error {
	key := route{kind, handler.Name()}
	if k.handlers[key] != nil {
		return fmt.Errorf("%s has two handlers for %s: keep one", k.Label, key.message)
	}
	if k.handlers == nil {
		k.handlers, k.commands = map[route]*Handler{}, map[uint32]*Handler{}
	}
	if kind == messages.CallKind_CALL_KIND_COMMAND {
		id := messages.TypeID(protoreflect.FullName(key.message))
		if other := k.commands[id]; other != nil {
			return fmt.Errorf("%s: %s and %s have the same id on the wire: rename one", k.Label, key.message, other.Name())
		}
		k.commands[id] = handler
	}
	k.handlers[key] = handler
	return nil
}

// Handler returns the handler of a message type, or nil.
func (k *Kind) Handler(kind messages.CallKind, message string) *Handler {
	return k.handlers[route{kind, message}]
}

// Command returns the handler of a client's command, or nil.
func (k *Kind) Command(typeID uint32) *Handler { return k.commands[typeID] }

// Types lists the message types that have a handler of any of some kinds, sorted.
func (k *Kind) Types(kinds ...messages.CallKind) []string {
	var types []string
	for key := range k.handlers {
		if slices.Contains(kinds, key.kind) {
			types = append(types, key.message)
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// HasClaims reports whether any command is a claim.
func (k *Kind) HasClaims() bool {
	for _, handler := range k.commands {
		if handler.Claim {
			return true
		}
	}
	return false
}
