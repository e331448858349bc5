package character

import (
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
)

// forScript is the character as its handlers see it.
type forScript struct{ c *character }

func (f forScript) Account() string { return f.c.record.GetAccount() }

func (f forScript) Online() bool { return f.c.online() }

func (f forScript) Shard() string {
	if !f.c.record.GetPresent() {
		return ""
	}
	return shardAddress(f.c.record.GetShard())
}

func (f forScript) HasUnlocked(scene string, index int) bool {
	mask := f.c.waypoints.masks[scene]
	return mask != nil && mask.Contains(index)
}

func (f forScript) Unlock(scene string, index int) {
	c := f.c
	c.script.Later(func(script.Shell) {
		c.addPages([]*messages.Page{{Scene: scene, Index: uint32(waypoint.PageOf(index)), Bits: waypoint.BitOf(index)}})
		if here, _ := script.Split(c.record.GetShard()); here == scene && c.record.GetPresent() {
			c.tellShardOfWaypoints(c.record.GetShard())
		}
	})
}

func (f forScript) SetMember(group string, member bool) error {
	c := f.c
	groups := c.script.Room.Groups
	if groups == nil {
		groups = c.record.GetGroups()
	}
	groups = append([]string{}, groups...)
	switch at, was := slices.BinarySearch(groups, group); {
	case member == was:
		return nil
	case was:
		groups = slices.Delete(groups, at, at+1)
	case len(groups) >= maxGroups:
		return fmt.Errorf("%s belongs to %d groups: leave one first", c.host.Name(), maxGroups)
	default:
		groups = slices.Insert(groups, at, group)
	}
	c.script.Room.Groups = groups
	c.script.Later(func(script.Shell) {
		c.record.Groups = groups
		c.tellGroup(group, member && c.online())
	})
	return nil
}

func (f forScript) Kick(reason string) {
	f.c.script.Later(func(script.Shell) { f.c.kick(&messages.Kick{Reason: reason}) })
}

func (c *character) tellGroups(listening bool) {
	for _, group := range c.record.GetGroups() {
		c.tellGroup(group, listening)
	}
}

func (c *character) tellGroup(group string, listening bool) {
	payload, _ := script.PayloadOf("post", &messages.Membership{Listening: listening}) // It is two bytes.
	c.host.Post(&messages.Post{Recipient: messages.KindGroup + "/" + group, Payload: payload})
}
