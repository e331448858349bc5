package gameplay

import (
	"fmt"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/messages"
)

// PlainKind returns what a node needs to run a game's own Proto.Actor actors by name. They are not
// saved: when their node drains they stop, and start empty on another.
func PlainKind(producer actor.Producer) clustered.Kind {
	return clustered.Kind{New: func(lease clustered.Lease) actor.Actor { return &plain{lease, producer()} }}
}

type plain struct {
	lease clustered.Lease
	actor actor.Actor
}

func (p *plain) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *messages.Tell:
		p.told(ctx, msg)
	case clustered.HandOver:
		p.lease.Hold()
	case clustered.Held:
		p.lease.Release()
	case clustered.Changed:
	default:
		p.actor.Receive(ctx)
	}
}

// told shows the actor a handler's tell or ask as the message that it holds.
func (p *plain) told(ctx actor.Context, tell *messages.Tell) {
	told := &toldContext{Context: ctx, tell: tell}
	kind, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(tell.GetPayload().GetType()))
	if err == nil {
		told.message = kind.New().Interface()
		err = proto.Unmarshal(tell.GetPayload().GetData(), told.message)
	}
	if err != nil {
		told.Respond(fmt.Errorf("%s cannot read a %s: %w", p.lease.Name(), tell.GetPayload().GetType(), err))
		return
	}
	p.actor.Receive(told)
}

type toldContext struct {
	actor.Context
	tell    *messages.Tell
	message proto.Message
}

func (t *toldContext) Message() any { return t.message }

func (t *toldContext) Sender() *actor.PID { return clustered.Named(t.tell.GetSender()) }

// Respond answers an ask with a protobuf message or an error.
func (t *toldContext) Respond(response any) {
	message, ok := response.(proto.Message)
	err, failed := response.(error)
	if !ok && !failed {
		err = fmt.Errorf("the answer is a %T, not a protobuf message", response)
	}
	if t.tell.GetAsk() != 0 {
		t.Send(t.Sender(), lasting.AnswerOf(t.tell.GetAsk(), message, err))
	}
}
