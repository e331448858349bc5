package world

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

func (s simulation) Step(applied func(*messages.InputRecord)) *snapshot.Frame {
	w := s.w
	w.tick++
	w.script.Touch()
	window := int(backlogWindow.Seconds()) * int(w.scene.Public.GetTickRate())
	for p := range w.Players() {
		if next, ok := p.inputs.take(window); ok {
			if applied != nil {
				applied(&messages.InputRecord{Entity: p.id, Login: p.login, Number: next.number, Data: bytes.Clone(next.data)})
			}
			w.apply(p, next)
		}
	}
	if w.scene.OnTick != nil {
		w.scene.OnTick(w.script.Host)
	}
	w.neighbours.expire()
	w.tidy()
	return w.frame()
}

func (w *World) apply(p *Player, next input) {
	if w.input == nil {
		return
	}
	if script.DecodeUntrusted(next.data, w.input) != nil {
		w.invalidInputs++
		return
	}
	w.scene.OnInput(w.script.Host, p, w.input)
}

// tidy drops removed entities. It must not run while a handler may be ranging over them.
func (w *World) tidy() {
	if w.untidy {
		w.entities = slices.DeleteFunc(w.entities, func(e *Entity) bool { return e.removed })
		slices.SortFunc(w.entities, func(a, b *Entity) int { return cmp.Compare(a.id, b.id) })
		w.untidy = false
	}
}

// frame publishes the tick, and adds it to the history.
func (w *World) frame() *snapshot.Frame {
	frame := &snapshot.Frame{Tick: w.tick, Entities: make([]snapshot.Entity, 0, len(w.entities)), Cosmetics: w.cosmetics}
	w.cosmetics = nil
	bodies, quantum := w.history.begin(w.tick), w.scene.Public.GetQuantum()
	for e := range w.Entities() {
		framed := e.frame()
		frame.Entities = append(frame.Entities, framed)
		if len(e.shapes) > 0 {
			seen := geom.Vec3{X: float64(framed.Pos[0]), Y: float64(framed.Pos[1]), Z: float64(framed.Pos[2])}
			*bodies = append(*bodies, body{id: e.id, teleports: e.teleports, pos: seen.Scale(quantum), shapes: e.shapes})
		}
	}
	return frame
}

func (e *Entity) frame() snapshot.Entity {
	if !e.Pos.IsFinite() {
		e.Pos = e.framedPos
	}
	var moved geom.Vec3
	if e.framed && e.framedJump == e.teleports {
		moved = e.Pos.Sub(e.framedPos)
	}
	quantum := e.world.scene.Public.GetQuantum()
	for axis, distance := range [3]float64{moved.X, moved.Y, moved.Z} {
		e.framedVel[axis] = snapshot.QuantiseVelocity(distance, quantum, e.framedVel[axis])
	}
	e.framed, e.framedPos, e.framedJump = true, e.Pos, e.teleports
	framed := snapshot.Entity{
		ID: e.id, Pos: e.world.quantise(e.Pos), Vel: e.framedVel, Teleports: e.teleports,
		Yaw: snapshot.QuantiseAngle(e.Yaw), Pitch: snapshot.QuantiseAngle(e.Pitch),
		LookType: e.lookType, Look: e.look, Team: e.Team % 64, HiddenFrom: e.HiddenFrom,
	}
	if e.player != nil {
		framed.LastInput = e.player.inputs.applied
	}
	return framed
}

func (w *World) quantise(v geom.Vec3) [3]int32 {
	quantum := w.scene.Public.GetQuantum()
	return [3]int32{snapshot.Quantise(v.X, quantum), snapshot.Quantise(v.Y, quantum), snapshot.Quantise(v.Z, quantum)}
}
