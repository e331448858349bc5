package shard

import (
	"maps"
	"strconv"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// DirectorKind returns what a node needs to run the directors of a game's scenes.
//
// A director only advises: a shard itself turns away a player too many. So it saves nothing, and
// one that has just started learns from the shards.
func DirectorKind(game *script.Game) clustered.Kind {
	return clustered.Kind{New: func(lease clustered.Lease) actor.Actor {
		_, name := script.Split(lease.Name())
		d := &director{lease: lease, scene: name}
		if scene := game.Scenes[name]; scene != nil {
			d.seating = newSeating(scene.Capacity)
		}
		return d
	}}
}

type director struct {
	lease   clustered.Lease
	scene   string
	seating *seating // nil if only a newer build has the scene
}

func (d *director) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *messages.FindSeat:
		if d.seating == nil {
			d.lease.Hold()
		} else if instance, ok := d.seating.find(msg, time.Now()); ok {
			ctx.Send(clustered.Named(string(world.Character(msg.GetCharacter()))), &messages.Seat{Scene: d.scene, Instance: instance})
		}
	case *messages.Census:
		if d.seating != nil {
			d.seating.count(msg, time.Now())
		}
	case clustered.HandOver:
		d.lease.Hold()
	case clustered.Held:
		d.lease.Release()
	}
}

// seating knows how full a scene's numbered shards are, and who is on the way to them.
type seating struct {
	capacity int
	shards   map[string]census
	seats    map[string]seat // by character
	reserved map[string]int  // by instance
	expired  time.Time
}

type census struct {
	players int
	at      time.Time
}

type seat struct {
	instance string
	at       time.Time
}

func newSeating(capacity int) *seating {
	return &seating{capacity: capacity, shards: map[string]census{}, seats: map[string]seat{}, reserved: map[string]int{}}
}

func (s *seating) count(c *messages.Census, now time.Time) {
	s.expire(now)
	s.shards[c.GetInstance()] = census{int(c.GetPlayers()), now}
	if s.seats[c.GetArrived()].instance == c.GetInstance() {
		s.release(c.GetArrived())
	}
}

// find keeps a seat in the shard that the character prefers, or else the lowest one with room.
// Filling from the bottom lets the top ones empty and stop.
func (s *seating) find(find *messages.FindSeat, now time.Time) (instance string, ok bool) {
	s.expire(now)
	s.release(find.GetCharacter())
	if len(s.seats) >= maxSeats {
		return "", false
	}
	hasRoom := func(instance string) bool {
		return instance != find.GetFull() && s.shards[instance].players+s.reserved[instance] < s.capacity
	}
	if instance = find.GetPrefer(); s.shards[instance].players == 0 || !hasRoom(instance) {
		instance = "1"
		for next := 2; !hasRoom(instance); next++ {
			instance = strconv.Itoa(next)
		}
	}
	s.seats[find.GetCharacter()] = seat{instance, now}
	s.reserved[instance]++
	return instance, true
}

func (s *seating) release(character string) {
	if held, ok := s.seats[character]; ok {
		delete(s.seats, character)
		if s.reserved[held.instance]--; s.reserved[held.instance] == 0 {
			delete(s.reserved, held.instance)
		}
	}
}

func (s *seating) expire(now time.Time) {
	if now.Sub(s.expired) < time.Second {
		return
	}
	s.expired = now
	maps.DeleteFunc(s.shards, func(_ string, c census) bool { return now.Sub(c.at) > censusLife })
	for character, held := range s.seats {
		if now.Sub(held.at) > seatLife {
			s.release(character)
		}
	}
}
