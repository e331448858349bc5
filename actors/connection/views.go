package connection

import (
	"cmp"

	"github.com/waystone-engine/waystone/messages"
)

// views decides which frames a client is shown, and numbers the runs of snapshots that they make.
type views struct {
	// place is the newest that the character has named. It stays while the character is between
	// shards, because an Attached with no place cannot be told from a late one.
	place *messages.Place
	// own copies what every tick needs of place, which would be a miss of the cache.
	own struct {
		entity     uint32
		visit, run uint64
	}

	number uint32          // of the current view; 0 before the first
	shown  *messages.Place // the current view's place
	first  uint32          // the first view of that place
	// The newest that the client has been shown, on this link or an earlier one.
	visit, epoch, tick uint64
}

// verdict is what a frame means to a connection.
type verdict int

const (
	frameIgnored verdict = iota
	// frameOfNewRun comes from a shard that has crashed since the character entered it.
	frameOfNewRun
	frameOfView
	frameOfNewView
)

// comparePlaces orders places from older to newer. A nil one is the oldest.
func comparePlaces(a, b *messages.Place) int {
	return cmp.Or(cmp.Compare(a.GetVisit(), b.GetVisit()), cmp.Compare(a.GetRun(), b.GetRun()))
}

// move takes a place, and reports whether it differs from the one before.
func (v *views) move(place *messages.Place) bool {
	if comparePlaces(place, v.place) == 0 && place.Shard == v.place.GetShard() && place.Entity == v.place.GetEntity() {
		return false
	}
	v.place = place
	v.own.entity, v.own.visit, v.own.run = place.Entity, place.Visit, place.Run
	return true
}

// see judges a frame of the place's shard. If it is to be shown, it becomes the newest.
func (v *views) see(run, epoch, tick uint64, holdsEntity bool) verdict {
	place := v.place
	if run > v.own.run {
		return frameOfNewRun
	}
	order := cmp.Or(cmp.Compare(v.own.visit, v.visit), cmp.Compare(epoch, v.epoch))
	if run < v.own.run || !holdsEntity || order < 0 {
		return frameIgnored
	}
	if order == 0 && v.shown == place {
		if tick <= v.tick {
			return frameIgnored
		}
		v.tick = tick
		return frameOfView
	}
	v.number++
	if v.shown != place {
		v.shown, v.first = place, v.number
	}
	v.visit, v.epoch, v.tick = v.own.visit, epoch, tick
	return frameOfNewView
}

// current is the number of the view that the player is in, or 0 if it has left its last one.
func (v *views) current() uint32 {
	if v.shown != v.place {
		return 0
	}
	return v.number
}

// takesInputs reports whether inputs are for the player's place, given the low bits of their view.
// The view before a planned move counts, because the client hears of the move a little later.
func (v *views) takesInputs(view uint8) bool {
	n := v.current()
	return n != 0 && (view == uint8(n) || n > v.first && view == uint8(n-1))
}

// announce describes the current view, whose shard runs on a node.
func (v *views) announce(node string) *messages.View {
	return &messages.View{
		Number: v.number, Shard: v.shown.Shard, Node: node, Visit: v.visit, Epoch: v.epoch,
		Entity: v.shown.Entity, Scene: v.shown.Scene,
	}
}
