package waystone

import (
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// KindConfig describes a kind of gameplay actor.
type KindConfig struct {
	// Name has up to 32 ASCII letters, digits, - and _.
	Name string
	// Version is that of the state's schema. See [Kind.OnUpgrade].
	Version uint32
}

// Kind is the declaration of gameplay actors that have a state of type S.
type Kind[S proto.Message] struct {
	declaration *script.Declaration
	name        string
	actors      *script.Actors
}

// Actor is what a gameplay actor's handlers get.
type Actor[S proto.Message] struct {
	world.Context
	// State is saved with the actor. Change it in place. It may have 1 MiB.
	State S
}

// AddKind declares a kind of gameplay actor, such as a guild or a market. Each has a name of up to
// 256 bytes, starts on its first message, runs on one node at a time, and stops when it is idle.
func AddKind[S, C proto.Message](game *Game[C], config KindConfig) *Kind[S] {
	d := game.declaration()
	checkKindName(d, config.Name)
	actors := &script.Actors{
		Kind: &script.Kind{Label: fmt.Sprintf("kind %q", config.Name), State: typeOf[S](), MaxState: script.MaxActorState, Version: config.Version},
		Bind: func(s *script.Script) any { return &Actor[S]{Context: world.Context(s.Handle()), State: s.State.(S)} },
	}
	d.Game().Actors[config.Name] = actors
	return &Kind[S]{d, config.Name, actors}
}

func checkKindName(d *script.Declaration, name string) {
	d.Check(script.CheckToken("kind", name, script.MaxDeclaredName))
	switch {
	case slices.Contains(messages.BuiltInKinds(), name):
		d.Check(fmt.Errorf("kind %q is built in: choose another name", name))
	case d.Game().Actors[name] != nil || d.Game().Plain[name] != nil:
		d.Check(fmt.Errorf("kind %q is declared twice", name))
	}
}

func (k *Kind[S]) handlers(*Actor[S]) (*script.Declaration, *script.Kind) {
	return k.declaration, k.actors.Kind
}

// Address returns the address of the kind's actor with a name.
func (k *Kind[S]) Address(name string) world.Address { return world.Address(k.name + "/" + name) }

// OnCreate sets up an actor that has no saved state. After an error the actor does not start.
func (k *Kind[S]) OnCreate(hook func(*Actor[S]) error) {
	setHook(k, "OnCreate", &k.actors.OnCreate, hook)
}

// OnUpgrade is [Game.OnUpgrade] for the state of the kind's actors.
func (k *Kind[S]) OnUpgrade(upgrade func(state S, from uint32) error) { setUpgrade(k, upgrade) }

// AddPlainKind declares a kind of plain Proto.Actor actor, for what handlers cannot do. Each is
// addressed as "kind/name" from any node, and starts on its first message.
//
// A handler's tell or ask arrives as its message, and Respond answers an ask with a protobuf
// message or an error. Nothing else of Waystone applies: the actor is not saved, takes no posts or
// commands, and starts empty on another node when its own drains or is lost.
func AddPlainKind[C proto.Message](game *Game[C], name string, producer actor.Producer) {
	d := game.declaration()
	if checkKindName(d, name); producer == nil {
		d.Check(fmt.Errorf("kind %q has no producer", name))
	}
	d.Game().Plain[name] = producer
}

// PID lets a plain actor send protobuf messages to an address. A character, shard or gameplay
// actor takes them as tells with no sender. Make a PID in the actor that uses it.
func PID(to world.Address) *actor.PID { return clustered.Named(string(to)) }
