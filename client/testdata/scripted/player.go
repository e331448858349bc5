package scripted

import (
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Player is a character and its entity.
type Player struct {
	Name   string
	Entity uint32
	X      float64
	// Link is the one that has attached last.
	Link *Link
	// Received has every command that arrived, repeats too, and Ran the ids of those that ran.
	Received []*messages.Command
	Ran      []uint64
	// Inputs counts those that arrived.
	Inputs    int
	LoggedOut bool

	shard        string
	visit, epoch uint64
	stream       uint64
	deliveries   []*messages.Delivery
	waiting      []input
	newest       uint32
	applied      uint32
}

type input struct {
	number uint32
	speed  float64
}

// Event wraps a message as the wire does.
func Event(m proto.Message) *messages.Event {
	return &messages.Event{Type: messages.TypeID(proto.MessageName(m)), Payload: must(proto.Marshal(m))}
}

// Deliver adds to the player's stream.
func (p *Player) Deliver(d *messages.Delivery) {
	d.Cursor = &messages.Cursor{Stream: p.stream, Seq: uint64(len(p.deliveries) + 1)}
	p.deliveries = append(p.deliveries, d)
	p.Link.Say(&messages.ToClient{Body: &messages.ToClient_Delivery{Delivery: d}})
}

// Tell delivers an event.
func (p *Player) Tell(m proto.Message) {
	p.Deliver(&messages.Delivery{Body: &messages.Delivery_Event{Event: Event(m)}})
}

// Pages delivers a change of waypoints.
func (p *Player) Pages(pages ...*messages.WaypointPage) {
	p.Deliver(&messages.Delivery{Body: &messages.Delivery_Waypoints{Waypoints: &messages.Waypoints{Pages: pages}}})
}

// Respawn starts a new stream, as a character does after a crash.
func (p *Player) Respawn(gold int64, pages ...*messages.WaypointPage) {
	p.stream, p.deliveries = p.stream+1, nil
	spawn := &messages.Spawn{Sheet: Event(wrapperspb.Int64(gold)).GetPayload(), Pages: pages}
	p.Deliver(&messages.Delivery{Body: &messages.Delivery_Spawn{Spawn: spawn}})
}

// Show starts a view.
func (p *Player) Show(shard string, visit, epoch uint64) {
	p.shard, p.visit, p.epoch = shard, visit, epoch
	p.Link.startView()
}

func (p *Player) take(s *Server, command *messages.Command) {
	p.Received = append(p.Received, command)
	if slices.Contains(p.Ran, command.GetId()) {
		return
	}
	result := &messages.Result{
		Outcome: messages.Outcome_OUTCOME_DONE, Reply: &messages.Event{Type: command.GetType(), Payload: command.GetPayload()},
	}
	if s.Handle != nil {
		result = s.Handle(p, command)
	}
	if result != nil {
		result.Id, p.Ran = command.GetId(), append(p.Ran, command.GetId())
		p.Deliver(&messages.Delivery{Body: &messages.Delivery_Result{Result: result}})
	}
}

func (p *Player) step() snapshot.Entity {
	var moved float64
	if len(p.waiting) > 0 {
		moved, p.applied, p.waiting = p.waiting[0].speed/TickRate, p.waiting[0].number, p.waiting[1:]
	}
	p.X += moved
	look := Event(wrapperspb.String(p.Name))
	return snapshot.Entity{
		ID: p.Entity, Pos: [3]int32{snapshot.Quantise(p.X, quantum)}, Vel: [3]int32{snapshot.QuantiseVelocity(moved, quantum, 0)},
		LookType: look.GetType(), Look: look.GetPayload(), LastInput: p.applied,
	}
}
