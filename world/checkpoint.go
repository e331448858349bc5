package world

import (
	"bytes"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/messages"
)

func (s simulation) Capture() func() *messages.WorldRecord {
	w := s.w
	w.tidy()
	record := &messages.WorldRecord{Tick: w.tick, LastEntity: w.lastID}
	entities, players := make([]Entity, len(w.entities)), make([]*messages.PlayerRecord, len(w.entities))
	for i, e := range w.entities {
		if entities[i] = *e; e.player != nil {
			players[i] = e.player.record()
		}
	}
	return func() *messages.WorldRecord {
		for i := range entities {
			record.Entities = append(record.Entities, entities[i].record(players[i]))
		}
		return record
	}
}

func (p *Player) record() *messages.PlayerRecord {
	record := &messages.PlayerRecord{
		Character: p.address.Name(), Visit: p.visit, Login: p.login, LastInput: p.inputs.applied,
		Pages: messages.AppendPages(nil, &p.waypoints, p.world.scene.Public.GetName()),
	}
	for _, in := range p.inputs.waiting {
		record.Inputs = append(record.Inputs, &messages.InputRecord{Number: in.number, Data: bytes.Clone(in.data)})
	}
	return record
}

func (e *Entity) record(player *messages.PlayerRecord) *messages.EntityRecord {
	record := &messages.EntityRecord{
		Id: e.id, Position: vectorOf(e.Pos), Yaw: e.Yaw, Pitch: e.Pitch, Team: uint32(e.Team), HiddenFrom: e.HiddenFrom,
		Look: &messages.Event{Type: e.lookType, Payload: e.look}, Player: player,
	}
	for _, shape := range e.shapes {
		record.Shapes = append(record.Shapes,
			&messages.ShapeRecord{From: vectorOf(shape.From), To: vectorOf(shape.To), Radius: shape.Radius, Box: shape.IsBox})
	}
	return record
}

func (s simulation) Restore(record *messages.WorldRecord, inert bool) {
	w := s.w
	w.tick, w.lastID = record.GetTick(), record.GetLastEntity()
	for _, saved := range record.GetEntities() {
		e := &Entity{}
		if player := saved.GetPlayer(); player != nil {
			e = &w.restorePlayer(player, saved.GetId(), inert).Entity
		} else {
			w.add(e, saved.GetId())
		}
		e.Pos, e.Yaw, e.Pitch = vecOf(saved.GetPosition()), saved.GetYaw(), saved.GetPitch()
		e.Team, e.HiddenFrom = uint8(saved.GetTeam()), saved.GetHiddenFrom()
		e.lookType, e.look = saved.GetLook().GetType(), saved.GetLook().GetPayload()
		for _, shape := range saved.GetShapes() {
			e.shapes = append(e.shapes,
				geom.Shape{From: vecOf(shape.GetFrom()), To: vecOf(shape.GetTo()), Radius: shape.GetRadius(), IsBox: shape.GetBox()})
		}
	}
	w.frame() // So that there is a past, and a position to go back to, before the first tick.
}

func (w *World) restorePlayer(saved *messages.PlayerRecord, id EntityID, inert bool) *Player {
	p := w.addPlayer(saved.GetCharacter(), saved.GetVisit(), saved.GetLogin(), id)
	p.inert, p.inputs.applied = inert, saved.GetLastInput()
	p.merge(saved.GetPages())
	for _, in := range saved.GetInputs() {
		p.inputs.push(in.GetNumber(), in.GetData())
	}
	return p
}

func vecOf(v *messages.Vector) geom.Vec3 { return geom.Vec3{X: v.GetX(), Y: v.GetY(), Z: v.GetZ()} }

func vectorOf(v geom.Vec3) *messages.Vector { return &messages.Vector{X: v.X, Y: v.Y, Z: v.Z} }
