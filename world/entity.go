package world

import (
	"bytes"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
)

// EntityID names an entity within its shard. It is never 0, and checkpoints keep it.
type EntityID = uint32

// Entity is something that has a place in a shard. Handlers change its fields directly.
type Entity struct {
	// Pos is put back to where it was if a tick leaves NaN or infinity in it.
	Pos geom.Vec3
	// Yaw and Pitch are in radians.
	Yaw, Pitch float64
	// Team is from 0 to 63. It decides what is hidden from a player.
	Team uint8
	// HiddenFrom has bit n set if the players of team n are never sent this entity. A player is
	// always sent their own. Hiding does not stop rays.
	HiddenFrom uint64

	world     *World
	id        EntityID
	player    *Player
	shapes    []geom.Shape // never changed in place: history shares it
	lookType  uint32
	look      []byte // likewise: frames share it
	teleports uint8
	removed   bool
	loose     bool

	// The entity as the last frame had it.
	framed     bool
	framedPos  geom.Vec3
	framedVel  [3]int32
	framedJump uint8
}

// ID returns the entity's id, by which clients know it too.
func (e *Entity) ID() EntityID { return e.id }

// Player returns the player whose entity this is.
func (e *Entity) Player() (*Player, bool) { return e.player, e.player != nil }

// Teleport moves the entity so that neither clients nor rewinds slide it there.
func (e *Entity) Teleport(to geom.Vec3) {
	e.Pos = to
	e.teleports = e.framedJump + 1
	e.world.neighbours.loosen(e)
}

// SetShapes replaces what rays and spheres can hit, with up to 32 shapes. An entity with none cannot be hit.
func (e *Entity) SetShapes(shapes ...geom.Shape) {
	if len(shapes) > maxShapes {
		_ = e.world.script.Fail(fmt.Errorf("entity %d: %d hit shapes are too many: use up to %d", e.id, len(shapes), maxShapes))
		return
	}
	e.shapes = slices.Clone(shapes)
}

// SetLook replaces the game's part of the entity, which goes to all who see it when it changes.
// It is copied, and may have 256 bytes.
func (e *Entity) SetLook(look proto.Message) error {
	event, err := script.EventOf("look", look, snapshot.MaxLook)
	if err != nil {
		return e.world.script.Fail(err)
	}
	if e.lookType != event.GetType() || !bytes.Equal(e.look, event.GetPayload()) {
		e.lookType, e.look = event.GetType(), event.GetPayload()
	}
	return nil
}

// Look decodes the entity's look into a message, and reports whether it has one of that type.
func (e *Entity) Look(into proto.Message) bool {
	return e.lookType == typeOf(into) && proto.Unmarshal(e.look, into) == nil
}

func (e *Entity) present() bool { return !e.removed && (e.player == nil || !e.player.inert) }
