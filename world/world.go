// Package world is one shard's simulation: its entities and players, who is near whom, and the
// recent past against which claims are judged. It does no I/O. A scene's handlers get a [Tick].
package world

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
)

// Tick is what a scene's handlers get: the game's state for the shard, its entities, and the means
// to send messages.
type Tick[S proto.Message] struct {
	Context
	*World
	// State is saved in the shard's checkpoints. Change it in place.
	State S
}

// World holds a shard's entities. Its iterators go in a fixed order, and a handler may spawn and
// remove entities while it ranges over them.
type World struct {
	script *script.Script
	scene  *script.Scene
	tick   uint64

	entities []*Entity // by id, after tidy
	untidy   bool
	byID     map[EntityID]*Entity
	players  map[string]*Player
	lastID   EntityID

	neighbours    neighbours
	history       history
	cosmetics     []snapshot.Cosmetic
	unlockers     []*Player
	input         proto.Message
	invalidInputs int
}

// Number counts the shard's ticks. It goes back when the shard is restored after a crash.
func (w *World) Number() uint64 { return w.tick }

// Seconds is the length of a tick.
func (w *World) Seconds() float64 { return 1 / float64(w.scene.Public.GetTickRate()) }

// Waypoint returns the position of one of the scene's waypoints.
func (w *World) Waypoint(waypoint int) (geom.Vec3, bool) {
	position, ok := w.scene.Waypoints[waypoint]
	return position, ok
}

// Spawn adds an entity that is not a player, with a look as for [Entity.SetLook], or with nil, none. It
// fails if the shard holds 65,535 entities.
func (w *World) Spawn(at geom.Vec3, look proto.Message) (*Entity, error) {
	if len(w.byID) >= maxEntities {
		return nil, w.script.Fail(fmt.Errorf("%s has %d entities: remove some", w.script.Self, maxEntities))
	}
	e := &Entity{Pos: at, world: w}
	if look != nil {
		if err := e.SetLook(look); err != nil {
			return nil, err
		}
	}
	w.add(e, w.nextID())
	return e, nil
}

// Remove takes an entity out of the world. It does nothing to a player, who leaves by Travel or by logging out.
func (w *World) Remove(e *Entity) {
	if e.player == nil {
		w.remove(e)
	}
}

// Entity returns the entity with an id.
func (w *World) Entity(id EntityID) (*Entity, bool) {
	if e := w.byID[id]; e != nil && e.present() {
		return e, true
	}
	return nil, false
}

// Player returns a character's player, if it is in this shard.
func (w *World) Player(character Address) (*Player, bool) {
	if p := w.players[character.Name()]; p != nil && p.present() && p.address == character {
		return p, true
	}
	return nil, false
}

// Entities yields every entity, players too.
func (w *World) Entities() iter.Seq[*Entity] {
	return func(yield func(*Entity) bool) {
		for _, e := range w.entities {
			if e.present() && !yield(e) {
				return
			}
		}
	}
}

// Players yields every player.
func (w *World) Players() iter.Seq[*Player] {
	return func(yield func(*Player) bool) {
		for e := range w.Entities() {
			if e.player != nil && !yield(e.player) {
				return
			}
		}
	}
}

func (w *World) nextID() EntityID {
	for w.lastID++; w.lastID == 0 || w.byID[w.lastID] != nil; {
		w.lastID++
	}
	return w.lastID
}

func (w *World) add(e *Entity, id EntityID) {
	e.world, e.id = w, id
	if last := len(w.entities) - 1; last >= 0 && w.entities[last].id >= id {
		w.untidy = true // The ids have wrapped.
	}
	w.entities = append(w.entities, e)
	w.byID[id] = e
	w.neighbours.loosen(e)
}

func (w *World) remove(e *Entity) {
	if w.byID[e.id] == e {
		delete(w.byID, e.id)
		e.removed, w.untidy = true, true
	}
}
