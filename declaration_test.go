package waystone_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/world"
)

func TestAWrongDeclarationFailsAtStartUpAndIsNamed(t *testing.T) {
	scene := func(config waystone.SceneConfig) func(*fixture) {
		return func(f *fixture) { waystone.AddScene[*number](f.game, config) }
	}
	kind := func(name string) func(*fixture) {
		return func(f *fixture) { waystone.AddKind[*number](f.game, waystone.KindConfig{Name: name}) }
	}
	command := func(*tick, *world.Player, *text) error { return nil }
	for want, declare := range map[string]func(*fixture){
		`scene "forest": waypoint 1024 is out of range: use 0 to 1023`: scene(waystone.SceneConfig{
			Name: "forest", TickRate: 30, Waypoints: map[int]geom.Vec3{1023: {}, 1024: {}},
		}),
		`scene "forest": tick rate 0 is out of range`:   scene(waystone.SceneConfig{Name: "forest"}),
		`scene "forest": tick rate 121 is out of range`: scene(waystone.SceneConfig{Name: "forest", TickRate: 121}),
		`capacity 16385 is out of range`:                scene(waystone.SceneConfig{Name: "forest", TickRate: 1, Capacity: 16385}),
		`view radius NaN is out of range`:               scene(waystone.SceneConfig{Name: "forest", TickRate: 1, ViewRadius: math.NaN()}),
		`quantum -1 is out of range`:                    scene(waystone.SceneConfig{Name: "forest", TickRate: 1, Quantum: -1}),
		`a rewind of 3s is out of range`:                scene(waystone.SceneConfig{Name: "forest", TickRate: 1, MaxRewind: 3 * time.Second}),
		`a checkpoint every 1ms is too often`:           scene(waystone.SceneConfig{Name: "forest", TickRate: 1, Checkpoint: time.Millisecond}),
		`scene "dark.forest" is not a valid name`:       scene(waystone.SceneConfig{Name: "dark.forest", TickRate: 1}),
		`scene "hall" is declared twice`:                scene(waystone.SceneConfig{Name: "hall", TickRate: 1}),
		`kind "bank" is declared twice`:                 kind("bank"),
		`kind "shard" is built in`:                      kind("shard"),
		`kind ">" is not a valid name`:                  kind(">"),
		`kind "radio" has no producer`:                  func(f *fixture) { waystone.AddPlainKind(f.game, "radio", nil) },
		`scene "hall" has a nil handler for OnTick`:     func(f *fixture) { f.hall.OnTick(nil) },
		`scene "hall" has two handlers for google.protobuf.StringValue`: func(f *fixture) {
			waystone.OnCommand(f.hall, command)
			waystone.OnCommand(f.hall, command)
		},
		`the character has two handlers for OnLogin`: func(f *fixture) {
			f.game.OnLogin(func(*character) error { return nil })
			f.game.OnLogin(func(*character) error { return nil })
		},
		`a client could reach only one`: func(f *fixture) {
			waystone.OnCommand(f.hall, command)
			waystone.OnCharacterCommand(f.game, func(*character, *text) error { return nil })
		},
		`the game has no scene`:       func(f *fixture) { f.game = waystone.NewGame[*number](waystone.GameConfig{Name: "void"}) },
		`game "" is not a valid name`: func(f *fixture) { f.game = waystone.NewGame[*number](waystone.GameConfig{}) },
	} {
		f := newFixture()
		declare(f)
		// A game that is in order gets as far as the flags.
		if err := waystone.Run(t.Context(), f.game, []string{"stray"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
