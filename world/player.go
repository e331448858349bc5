package world

import (
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
)

// Player is a character's entity in a shard.
type Player struct {
	Entity

	address      Address
	visit, login uint64
	// inert is set for a player from a checkpoint until its character confirms the visit.
	inert     bool
	returning bool
	inputs    inputQueue
	// waypoints counts a bit as persisted once the character says that it is saved.
	waypoints waypoint.Mask
	unlocking bool
}

// Character is the address of the player's character.
func (p *Player) Character() Address { return p.address }

// Returning reports whether the player entered where they had logged out of this scene. If not,
// they entered at zero, and the enter handler should place them.
func (p *Player) Returning() bool { return p.returning }

// HasUnlocked reports whether the character has one of this scene's waypoints.
func (p *Player) HasUnlocked(index int) bool { return p.waypoints.Contains(index) }

// Unlock gives the character one of this scene's waypoints for good, and reports whether it is
// new. The player hears of it at once, and again when it is saved.
func (p *Player) Unlock(index int) bool {
	w := p.world
	if p.waypoints.Contains(index) || w.script.Fail(w.scene.CheckWaypoint(index)) != nil {
		return false
	}
	if !p.unlocking {
		p.unlocking = true
		w.unlockers = append(w.unlockers, p)
	}
	return p.waypoints.Add(index)
}

// Travel sends the player to a shard of a scene: the one with an instance name, or with "", any
// that has room. They play on here until the move is saved.
func (p *Player) Travel(scene, instance string) error {
	return p.world.script.Travel(string(p.address), &messages.Travel{Scene: scene, Instance: instance, Visit: p.visit})
}

func (p *Player) merge(pages []*messages.WaypointPage) {
	for _, page := range pages {
		if page.GetScene() == p.world.scene.Public.GetName() {
			messages.MergePage(&p.waypoints, page)
		}
	}
}

func (p *Player) unsaved() []*messages.Page {
	return messages.AppendDirtyPages(nil, &p.waypoints, p.world.scene.Public.GetName())
}
