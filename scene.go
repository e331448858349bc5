package waystone

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
	"github.com/waystone-engine/waystone/world"
)

// SceneConfig describes a kind of place. Name and TickRate are required.
type SceneConfig struct {
	// Name has up to 32 ASCII letters, digits, - and _.
	Name string
	// TickRate is ticks a second, from 1 to 120.
	TickRate int
	// Capacity is how many players one shard takes; more open another. The default is 100.
	Capacity int
	// ViewRadius is how far a player sees along X and Z. With 0, all see all.
	ViewRadius float64
	// Quantum is the precision of the positions that clients get. The default is 0.01. Positions
	// reach about a billion times as far.
	Quantum float64
	// Waypoints are those that a character can unlock here, with their positions, by index from 0 to 1023.
	Waypoints map[int]geom.Vec3
	// MaxRewind is how far back a claim may look, up to 2 s. The default is 500 ms.
	MaxRewind time.Duration
	// Checkpoint is the time between a shard's saves, and so what a crash can lose. The default is 5 s.
	Checkpoint time.Duration
	// Disposable makes each shard a match: it has no checkpoints, and starts afresh after a crash
	// or once it has stood empty. It still survives a planned move, and its posts still count.
	Disposable bool
	// Version is that of the state's schema. See [Scene.OnUpgrade].
	Version uint32
}

// Scene is the declaration of a scene whose shards have a state of type S.
type Scene[S, C proto.Message] struct {
	game  *Game[C]
	scene *script.Scene
}

// AddScene declares a scene whose shards have a state of type S, of up to 4 MiB. New characters
// start in the first scene that is added.
func AddScene[S, C proto.Message](game *Game[C], config SceneConfig) *Scene[S, C] {
	d, label := game.declaration(), fmt.Sprintf("scene %q", config.Name)
	config.Capacity, config.Quantum = cmp.Or(config.Capacity, 100), cmp.Or(config.Quantum, 0.01)
	config.MaxRewind, config.Checkpoint = cmp.Or(config.MaxRewind, 500*time.Millisecond), cmp.Or(config.Checkpoint, 5*time.Second)
	d.Check(script.CheckToken("scene", config.Name, script.MaxDeclaredName))
	if err := config.check(); err != nil {
		d.Check(fmt.Errorf("%s: %w", label, err))
	}
	scene := &script.Scene{
		Kind: &script.Kind{Label: label, State: typeOf[S](), MaxState: script.MaxSceneState, Version: config.Version},
		Public: &messages.Scene{
			Name: config.Name, TickRate: uint32(config.TickRate), Quantum: config.Quantum,
			ViewRadius: config.ViewRadius, MaxRewindMs: uint32(config.MaxRewind.Milliseconds()),
		},
		Capacity: config.Capacity, Waypoints: maps.Clone(config.Waypoints), Disposable: config.Disposable, Checkpoint: config.Checkpoint,
		Bind: func(s *script.Script, w any) any {
			return &world.Tick[S]{Context: world.Context(s.Handle()), World: w.(*world.World), State: s.State.(S)}
		},
	}
	declared := d.Game()
	if declared.Scenes[config.Name] != nil {
		d.Check(fmt.Errorf("%s is declared twice", label))
	}
	declared.Scenes[config.Name], declared.Start = scene, cmp.Or(declared.Start, scene)
	return &Scene[S, C]{game, scene}
}

func (c *SceneConfig) check() error {
	switch {
	case c.TickRate < 1 || c.TickRate > 120:
		return fmt.Errorf("tick rate %d is out of range: use 1 to 120", c.TickRate)
	case c.Capacity < 1 || c.Capacity > 16384:
		return fmt.Errorf("capacity %d is out of range: use 1 to 16384", c.Capacity)
	case !(c.ViewRadius >= 0) || math.IsInf(c.ViewRadius, 0):
		return fmt.Errorf("view radius %v is out of range: use a positive number, or 0 for all to see all", c.ViewRadius)
	case !(c.Quantum > 0) || math.IsInf(c.Quantum, 0):
		return fmt.Errorf("quantum %v is out of range: use a positive number", c.Quantum)
	case c.MaxRewind < time.Millisecond || c.MaxRewind > 2*time.Second:
		return fmt.Errorf("a rewind of %v is out of range: use 1ms to 2s", c.MaxRewind)
	case c.Checkpoint < 100*time.Millisecond:
		return fmt.Errorf("a checkpoint every %v is too often: use 100ms or more", c.Checkpoint)
	}
	for _, index := range slices.Sorted(maps.Keys(c.Waypoints)) {
		if !waypoint.IsValidIndex(index) {
			return fmt.Errorf("waypoint %d is out of range: use 0 to %d", index, waypoint.MaxIndex)
		}
	}
	return nil
}

func (s *Scene[S, C]) handlers(*world.Tick[S]) (*script.Declaration, *script.Kind) {
	return s.game.declaration(), s.scene.Kind
}

// Address returns the address of one of the scene's shards.
func (s *Scene[S, C]) Address(instance string) world.Address {
	return world.Address(messages.KindShard + "/" + s.scene.Public.GetName() + "/" + instance)
}

// OnCreate sets up a shard that has no saved state. After an error the shard does not start.
func (s *Scene[S, C]) OnCreate(hook func(*world.Tick[S]) error) {
	setHook(s, "OnCreate", &s.scene.OnCreate, hook)
}

// OnTick runs once a tick, after the players' inputs.
func (s *Scene[S, C]) OnTick(hook func(*world.Tick[S])) {
	checkOnce(s, "OnTick", s.scene.OnTick != nil, hook == nil)
	s.scene.OnTick = func(host any) { hook(host.(*world.Tick[S])) }
}

// OnEnter runs when a player enters a shard. The sheet is a copy: to change it, post to the character.
func (s *Scene[S, C]) OnEnter(hook func(t *world.Tick[S], p *world.Player, sheet C)) {
	checkOnce(s, "OnEnter", s.scene.OnEnter != nil, hook == nil)
	s.scene.OnEnter = func(host, player any, sheet proto.Message) {
		hook(host.(*world.Tick[S]), player.(*world.Player), sheet.(C))
	}
}

// OnLeave runs just before a player leaves a shard.
func (s *Scene[S, C]) OnLeave(hook func(*world.Tick[S], *world.Player)) {
	checkOnce(s, "OnLeave", s.scene.OnLeave != nil, hook == nil)
	s.scene.OnLeave = func(host, player any) { hook(host.(*world.Tick[S]), player.(*world.Player)) }
}

// Walls gives the scene's own obstacles to the queries of a [world.View]. The function returns how
// far a ray goes before it meets one. The direction has length 1.
func (s *Scene[S, C]) Walls(trace func(t *world.Tick[S], origin, direction geom.Vec3) (distance float64, hit bool)) {
	checkOnce(s, "Walls", s.scene.Walls != nil, trace == nil)
	s.scene.Walls = func(host any, origin, direction geom.Vec3) (float64, bool) {
		return trace(host.(*world.Tick[S]), origin, direction)
	}
}

// OnUpgrade is [Game.OnUpgrade] for the state of the scene's shards.
func (s *Scene[S, C]) OnUpgrade(upgrade func(state S, from uint32) error) { setUpgrade(s, upgrade) }

// OnInput declares the scene's input. A player's inputs are applied in order, at most one a tick.
// One that is malformed, or holds NaN or infinity, is skipped. The message is reused: do not keep it.
func OnInput[S, C, I proto.Message](scene *Scene[S, C], handler func(t *world.Tick[S], p *world.Player, input I)) {
	checkOnce(scene, "OnInput", scene.scene.OnInput != nil, handler == nil)
	scene.scene.Input = typeOf[I]()
	scene.scene.OnInput = func(host, player any, input proto.Message) {
		handler(host.(*world.Tick[S]), player.(*world.Player), input.(I))
	}
}
