package stats

import "sync/atomic"

// EventKind is the last token of an event's subject.
type EventKind string

// The kinds of event.
const (
	NodeJoined   EventKind = "node_joined"
	NodeDraining EventKind = "node_draining"
	NodeLeft     EventKind = "node_left"
	NodeLost     EventKind = "node_lost"
	ShardStarted EventKind = "shard_started"
	ShardMoved   EventKind = "shard_moved"
	ShardStopped EventKind = "shard_stopped"
	SaveRefused  EventKind = "save_refused"
	Panicked     EventKind = "panic"
	PostParked   EventKind = "post_parked"
	PlayerJoined EventKind = "player_joined"
	PlayerLeft   EventKind = "player_left"
)

// Fields are an event's details.
type Fields map[string]string

// Events passes events to whoever announces them. Without a listener they are dropped.
type Events struct {
	listener atomic.Pointer[func(EventKind, Fields)]
}

// Listen sets the one listener. It is called from actors, so it must not block.
func (e *Events) Listen(listener func(EventKind, Fields)) { e.listener.Store(&listener) }

// Announce reports that something happened.
func (e *Events) Announce(kind EventKind, fields Fields) {
	if listener := e.listener.Load(); listener != nil {
		(*listener)(kind, fields)
	}
}
