package waystone

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Character is what a character's handlers get. A character also runs while its player is offline,
// to take posts.
type Character[C proto.Message] struct {
	world.Context
	// Sheet is saved with the character, and sent to its own player alone. Change it in place. It may have 128 KiB.
	Sheet C

	script    *script.Script
	character script.Character
}

// Account is the account that owns the character, or "" for a guest.
func (c *Character[C]) Account() string { return c.character.Account() }

// Online reports whether the player is logged in.
func (c *Character[C]) Online() bool { return c.character.Online() }

// Shard is the address of the shard that the character is in or on its way to, or "".
func (c *Character[C]) Shard() world.Address { return world.Address(c.character.Shard()) }

// Travel sends the character to a shard of a scene: the one with an instance name, or with "", any
// that has room. If a named one is full, it goes to the game's first scene instead. An offline
// character goes when it next logs in.
func (c *Character[C]) Travel(scene, instance string) error {
	return c.script.Travel(c.script.Self, &messages.Travel{Scene: scene, Instance: instance})
}

// HasUnlocked reports whether the character has a waypoint of a scene.
func (c *Character[C]) HasUnlocked(scene string, waypoint int) bool {
	return c.character.HasUnlocked(scene, waypoint)
}

// Unlock gives the character a waypoint of a scene for good, once the handler has succeeded.
func (c *Character[C]) Unlock(scene string, waypoint int) error {
	declared, err := c.script.Game.Scene(scene)
	if err == nil {
		err = declared.CheckWaypoint(waypoint)
	}
	if err == nil {
		c.character.Unlock(scene, waypoint)
	}
	return c.script.Fail(err)
}

// JoinGroup has the player get the events that are sent to [world.Group] of a name, from a moment
// later on and in every later login. A character may belong to 64 groups.
func (c *Character[C]) JoinGroup(name string) error { return c.setMember(name, true) }

// LeaveGroup undoes JoinGroup.
func (c *Character[C]) LeaveGroup(name string) error { return c.setMember(name, false) }

func (c *Character[C]) setMember(group string, member bool) error {
	return c.script.Fail(cmp.Or(script.CheckName("group", group), c.character.SetMember(group, member)))
}

// Kick ends the player's login, and tells them why.
func (c *Character[C]) Kick(reason string) { c.character.Kick(reason) }
