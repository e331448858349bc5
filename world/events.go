package world

import (
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Emit sends an event to the player.
func (p *Player) Emit(event proto.Message) error {
	return p.world.emit(event, snapshot.Cosmetic{To: p.id}, func(yield func(*Entity) bool) { yield(&p.Entity) })
}

// EmitAll sends an event to every player in the shard.
func (w *World) EmitAll(event proto.Message) error {
	return w.emit(event, snapshot.Cosmetic{}, w.Entities())
}

// EmitNear sends an event to the players within a radius of a point.
func (w *World) EmitNear(point geom.Vec3, radius float64, event proto.Message) error {
	audience := snapshot.Cosmetic{Pos: w.quantise(point), Radius: max(snapshot.Quantise(radius, w.scene.Public.GetQuantum()), 1)}
	return w.emit(event, audience, w.Near(point, radius))
}

// emit puts a cosmetic event in the next frame, and sends any other through each player's character.
func (w *World) emit(message proto.Message, cosmetic snapshot.Cosmetic, audience iter.Seq[*Entity]) error {
	isCosmetic, limit := w.script.Game.Cosmetic[proto.MessageName(message)], script.MaxEvent
	if isCosmetic {
		limit = snapshot.MaxCosmetic
	}
	event, err := script.EventOf("event", message, limit)
	if err != nil {
		return w.script.Fail(err)
	}
	if isCosmetic {
		cosmetic.Type, cosmetic.Payload = event.GetType(), event.GetPayload()
		w.script.Later(func(script.Shell) {
			if len(w.cosmetics) < maxCosmetics {
				w.cosmetics = append(w.cosmetics, cosmetic)
			}
		})
		return nil
	}
	for e := range audience {
		if e.player != nil {
			w.script.Notify(string(e.player.address), event)
		}
	}
	return nil
}

func typeOf(message proto.Message) uint32 { return messages.TypeID(proto.MessageName(message)) }
