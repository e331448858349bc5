// Package script holds what a game declares, and runs its handlers for one actor. It does no I/O:
// what a handler sends is collected, and the actor's shell carries it out afterwards.
package script

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

// Game is everything that a game has declared, without its types. It does not change once it runs.
type Game struct {
	Name       string
	Characters *Characters
	Scenes     map[string]*Scene
	// Start is where a new character goes.
	Start *Scene
	// Actors are the gameplay actors, groups among them.
	Actors map[string]*Actors
	// Plain are the Proto.Actor actors. Each value is an actor.Producer.
	Plain    map[string]any
	Cosmetic map[protoreflect.FullName]bool

	// Page is served on the players' HTTP port.
	Page fs.FS
	// Bots is a []bots.Scenario, for the console.
	Bots              any
	Rewind            rewind.Policy
	CommandsPerSecond float64
	Authenticate      func(ctx context.Context, token string) (account string, err error)
	Admit             func(ctx context.Context, account, character string) error
}

// Characters is the declaration of a game's characters.
type Characters struct {
	*Kind
	// Bind makes the value that handlers get.
	Bind                        func(*Script, Character) any
	OnCreate, OnLogin, OnLogout Hook
}

// Character is what a character's handlers can do beyond any actor's. Changes wait for the handler to succeed.
type Character interface {
	Account() string
	Online() bool
	Shard() string
	HasUnlocked(scene string, waypoint int) bool
	Unlock(scene string, waypoint int)
	SetMember(group string, member bool) error
	Kick(reason string)
}

// Actors is the declaration of one kind of gameplay actor.
type Actors struct {
	*Kind
	Bind     func(*Script) any
	OnCreate Hook
}

// Hook is a handler that takes no message. It gets what Bind made.
type Hook func(host any) error

// Scene is the declaration of a scene.
type Scene struct {
	*Kind
	// Public is what clients are told of it.
	Public     *messages.Scene
	Capacity   int
	Waypoints  map[int]geom.Vec3
	Disposable bool
	Checkpoint time.Duration

	// Bind makes the value that handlers get from a *world.World.
	Bind     func(s *Script, world any) any
	OnCreate Hook
	OnTick   func(host any)
	OnEnter  func(host, player any, sheet proto.Message)
	OnLeave  func(host, player any)
	Input    protoreflect.MessageType
	OnInput  func(host, player any, input proto.Message)
	Walls    func(host any, origin, direction geom.Vec3) (distance float64, hit bool)
}

// KindOf returns the declaration of the actor with a name.
func (g *Game) KindOf(address string) (*Kind, error) {
	kind, name := Split(address)
	if err := CheckName("actor", name); err != nil {
		return nil, fmt.Errorf("address %.300q: %w", address, err)
	}
	switch kind {
	case messages.KindCharacter:
		return g.Characters.Kind, nil
	case messages.KindShard:
		scene, _, err := g.SceneOf(name)
		if err != nil {
			return nil, err
		}
		return scene.Kind, nil
	}
	if actors, ok := g.Actors[kind]; ok {
		return actors.Kind, nil
	}
	return nil, fmt.Errorf("address %.300q: the game has no such kind of actor", address)
}

// IsPlain reports whether a name is that of a plain Proto.Actor actor.
func (g *Game) IsPlain(address string) bool {
	kind, name := Split(address)
	return g.Plain[kind] != nil && CheckName("actor", name) == nil
}

// SceneOf splits a shard's name, such as "arena/3".
func (g *Game) SceneOf(shard string) (scene *Scene, instance string, err error) {
	name, instance := Split(shard)
	if scene, err = g.Scene(name); err != nil {
		return nil, "", err
	}
	return scene, instance, CheckToken("shard instance", instance, maxInstance)
}

// Scene returns the scene with a name.
func (g *Game) Scene(name string) (*Scene, error) {
	if scene, ok := g.Scenes[name]; ok {
		return scene, nil
	}
	return nil, fmt.Errorf("there is no scene %.64q: use one of %q", name, slices.Sorted(maps.Keys(g.Scenes)))
}

// CheckWaypoint says why a waypoint cannot be unlocked in the scene.
func (s *Scene) CheckWaypoint(waypoint int) error {
	if _, ok := s.Waypoints[waypoint]; !ok {
		return fmt.Errorf("scene %q has no waypoint %d: add it to Scene.Waypoints", s.Public.GetName(), waypoint)
	}
	return nil
}
