package waystone

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Ask sends a request to an actor's [OnAsk] handler, at most once. Later, as a handler of its own,
// then gets the answer, or an error if there was none within 5 s. It is not called if the asking
// actor crashes first, so use a post for anything of value.
func Ask[R proto.Message](c world.Context, to world.Address, request proto.Message, then func(answer R, err error)) error {
	return script.Handle(c).Script().Ask(string(to), request, unpacked(then))
}

// Work runs something slow, such as an HTTP call or a query, on a goroutine of its own. It must
// not touch the actor's state. Later, as a handler of its own, then gets the result, or an error
// after 10 s. A planned move waits that long for it; after a crash then is not called.
func Work[R proto.Message](c world.Context, work func(context.Context) (R, error), then func(result R, err error)) error {
	return script.Handle(c).Script().Work(func(ctx context.Context) (proto.Message, error) { return work(ctx) }, unpacked(then))
}

func unpacked[R proto.Message](then func(R, error)) func(*messages.Answer) {
	return func(answer *messages.Answer) {
		result := typeOf[R]().New().Interface().(R)
		then(result, script.Unpack(answer, result))
	}
}
