package client

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/geom"
)

// View is one unbroken run of snapshots from one shard. A new one starts when the player changes
// shards, when its shard moves or is restored, and when the client resumes. Ticks mean nothing
// across views.
type View struct {
	// Shard is a running copy of Scene, such as "arena/3" of "arena".
	Shard, Scene string
	// Node runs the shard.
	Node string
	// Entity is the player's own.
	Entity uint32
	// TickRate is ticks a second, and so how many inputs the shard applies.
	TickRate int
	// ViewRadius is how far the player sees. It is 0 if all see all.
	ViewRadius float64
}

// Picture is what the player sees at one moment. It is the caller's to keep.
//
// Left, Entity.Entered and Entity.Teleported compare it with the picture that the same method of
// the Client returned last, so none is missed however seldom the game draws.
type Picture struct {
	View View
	// Tick is the moment shown. Within a view it never decreases.
	Tick float64
	// LastInput is the number of the player's last input that the shard had applied by then.
	LastInput uint32
	// Entities is all that is in sight, in order of ID, whether it moves or not.
	Entities []Entity
	// Left has the IDs of those that are no longer in sight. After a change of shard that is all of
	// them, and an ID may be in Entities too, for another entity: handle Left first.
	Left []uint32

	timeline uint64
	delay    time.Duration
}

// Entity returns the entity with an ID, if it is in sight.
func (p *Picture) Entity(id uint32) (Entity, bool) {
	i, found := slices.BinarySearchFunc(p.Entities, id, func(e Entity, id uint32) int { return cmp.Compare(e.ID, id) })
	if !found {
		return Entity{}, false
	}
	return p.Entities[i], true
}

// Self returns the player's own entity, which is always in sight.
func (p *Picture) Self() Entity {
	self, _ := p.Entity(p.View.Entity)
	return self
}

// Entity is one thing in a shard, as a client sees it.
type Entity struct {
	ID uint32
	// Pos is in world units, with Y up, and Vel in units a second.
	Pos, Vel geom.Vec3
	// Yaw and Pitch are in radians, from -π to π.
	Yaw, Pitch float64
	// Entered says that it has just come into sight.
	Entered bool
	// Teleported says that it has just jumped to Pos, without passing the places between.
	Teleported bool

	teleports uint8
	lookType  uint32
	look      []byte
}

// Look reads the game's part of the entity. It reports false if that is not of into's type.
func (e Entity) Look(into proto.Message) bool {
	return e.lookType == typeOf(into) && proto.Unmarshal(e.look, into) == nil
}

// onlooker remembers the last picture that was handed out, to say how the next one differs.
type onlooker struct {
	shard string
	seen  []sighting
}

type sighting struct {
	id        uint32
	teleports uint8
}

// compare fills in what has entered, left and teleported. A new view of the same shard keeps its
// entities, so that a resume or a move does not make the game build them again.
func (o *onlooker) compare(p *Picture) {
	before := o.seen
	for i := range p.Entities {
		e := &p.Entities[i]
		for len(before) > 0 && (before[0].id < e.ID || o.shard != p.View.Shard) {
			p.Left, before = append(p.Left, before[0].id), before[1:]
		}
		if len(before) > 0 && before[0].id == e.ID {
			e.Teleported, before = before[0].teleports != e.teleports, before[1:]
		} else {
			e.Entered = true
		}
	}
	for _, gone := range before {
		p.Left = append(p.Left, gone.id)
	}

	o.shard, o.seen = p.View.Shard, o.seen[:0]
	for i := range p.Entities {
		o.seen = append(o.seen, sighting{p.Entities[i].ID, p.Entities[i].teleports})
	}
}
