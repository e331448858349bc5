package waystone

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Receiver is a [Game] (for its characters), a [Scene] or a [Kind]. X is what its handlers get.
type Receiver[X any] interface {
	handlers(X) (*script.Declaration, *script.Kind)
}

// CommandOption changes how a command is handled.
type CommandOption int

// Lasting makes the client's "done" wait until the actor's state, and all that the handler posted, is saved.
const Lasting CommandOption = 1

// OnCommand lets clients send a command of type M to the shard that they are in. An error refuses
// it, and the client sees the error's text.
func OnCommand[S, C, M proto.Message](scene *Scene[S, C], handler func(t *world.Tick[S], p *world.Player, command M) error, options ...CommandOption) {
	handle(scene, messages.CallKind_CALL_KIND_COMMAND, handler == nil, commandHandler(options), func(t *world.Tick[S], from script.Origin, m M) error {
		return handler(t, from.Player.(*world.Player), m)
	})
}

// OnClaim is [OnCommand] for a command that is judged against the past, such as a shot. The
// handler gets the shard as the player saw it. The claim is paid from the connection's rewind budget first.
func OnClaim[S, C, M proto.Message](
	scene *Scene[S, C], handler func(t *world.Tick[S], past world.View, p *world.Player, claim M) error, options ...CommandOption,
) {
	declared := commandHandler(options)
	declared.Claim = true
	handle(scene, messages.CallKind_CALL_KIND_COMMAND, handler == nil, declared, func(t *world.Tick[S], from script.Origin, m M) error {
		return handler(t, from.Past.(world.View), from.Player.(*world.Player), m)
	})
}

// OnCharacterCommand is [OnCommand] for a command to the player's own character.
func OnCharacterCommand[C, M proto.Message](game *Game[C], handler func(c *Character[C], command M) error, options ...CommandOption) {
	handle(game, messages.CallKind_CALL_KIND_COMMAND, handler == nil, commandHandler(options), func(c *Character[C], _ script.Origin, m M) error {
		return handler(c, m)
	})
}

// OnActorCommand is [OnCommand] for a command to any gameplay actor of a kind, which the client
// names. The handler gets the character that sent it, and must check that it may.
func OnActorCommand[S, M proto.Message](kind *Kind[S], handler func(a *Actor[S], from world.Address, command M) error, options ...CommandOption) {
	handle(kind, messages.CallKind_CALL_KIND_COMMAND, handler == nil, commandHandler(options), withSender(handler))
}

// OnPost handles posts and timers of type M. What the handler does is saved in one transaction
// with the post's removal. After an error the post goes back to its sender's [OnReturned] handler,
// or if there is none, is parked for an operator.
func OnPost[X any, M proto.Message](receiver Receiver[X], handler func(x X, from world.Address, post M) error) {
	handle(receiver, messages.CallKind_CALL_KIND_POST, handler == nil, script.Handler{}, withSender(handler))
}

// OnReturned handles the actor's own posts of type M that were refused, or had no such recipient.
// After an error the post is parked for an operator.
func OnReturned[X any, M proto.Message](receiver Receiver[X], handler func(x X, from world.Address, post M, reason string) error) {
	handle(receiver, messages.CallKind_CALL_KIND_RETURNED, handler == nil, script.Handler{}, func(x X, from script.Origin, m M) error {
		return handler(x, world.Address(from.Sender), m, from.Reason)
	})
}

// OnTell handles tells of type M. The sender does not hear of an error.
func OnTell[X any, M proto.Message](receiver Receiver[X], handler func(x X, from world.Address, tell M) error) {
	handle(receiver, messages.CallKind_CALL_KIND_TELL, handler == nil, script.Handler{}, withSender(handler))
}

// OnAsk handles an [Ask] of type M. The asker gets what the handler gave [world.Context.Reply], or its error.
func OnAsk[X any, M proto.Message](receiver Receiver[X], handler func(x X, from world.Address, ask M) error) {
	handle(receiver, messages.CallKind_CALL_KIND_ASK, handler == nil, script.Handler{}, withSender(handler))
}

func commandHandler(options []CommandOption) script.Handler {
	return script.Handler{Lasting: slices.Contains(options, Lasting)}
}

func withSender[X, M any](handler func(X, world.Address, M) error) func(X, script.Origin, M) error {
	return func(x X, from script.Origin, m M) error { return handler(x, world.Address(from.Sender), m) }
}

func handle[X any, M proto.Message](receiver Receiver[X], call messages.CallKind, isNil bool, handler script.Handler, run func(X, script.Origin, M) error) {
	d, kind := receiver.handlers(*new(X))
	handler.Type = typeOf[M]()
	handler.Run = func(host any, from script.Origin, message proto.Message) error {
		return run(host.(X), from, message.(M))
	}
	checkOnce(receiver, handler.Name(), false, isNil)
	d.Check(kind.Handle(call, &handler))
}

func checkOnce[X any](receiver Receiver[X], what string, isSet, isNil bool) {
	switch d, kind := receiver.handlers(*new(X)); {
	case isSet:
		d.Check(fmt.Errorf("%s has two handlers for %s: keep one", kind.Label, what))
	case isNil:
		d.Check(fmt.Errorf("%s has a nil handler for %s", kind.Label, what))
	}
}

func setHook[X any](receiver Receiver[X], name string, field *script.Hook, hook func(X) error) {
	checkOnce(receiver, name, *field != nil, hook == nil)
	*field = func(host any) error { return hook(host.(X)) }
}

func setUpgrade[X any, S proto.Message](receiver Receiver[X], upgrade func(S, uint32) error) {
	_, kind := receiver.handlers(*new(X))
	checkOnce(receiver, "OnUpgrade", kind.Upgrade != nil, upgrade == nil)
	kind.Upgrade = func(state proto.Message, from uint32) error { return upgrade(state.(S), from) }
}

func typeOf[M proto.Message]() protoreflect.MessageType {
	var message M
	return message.ProtoReflect().Type()
}
