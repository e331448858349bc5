package character

import (
	"time"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// logIn starts a new login, which displaces any other. The character keeps its place.
func (c *character) logIn(attach *messages.Attach) {
	if !c.exists {
		c.record.Account = attach.GetAccount()
		if err := c.script.Hook(c.game.Characters.OnCreate); err != nil {
			c.refuseLogin(attach, err)
			return
		}
		c.exists = true
		c.host.Flush()
	}
	if c.online() {
		c.logOut(displaced)
	}
	c.record.Login++
	c.record.Closed, c.commands = nil, commands{}
	c.comeOnline(attach)
	c.doubtPlace() // The shard takes inputs only from the login that it knows.
}

// comeOnline follows a new login, and a resume that comes after the character had given up waiting.
func (c *character) comeOnline(attach *messages.Attach) {
	c.connect(attach, displaced)
	c.session.loginSaved, c.stream.needsSpawn = c.host.Save(), true
	if err := c.script.Hook(c.game.Characters.OnLogin); err != nil {
		c.goOffline(refusal(err))
		return
	}
	c.tellGroups(true)
	c.host.Flush()
	c.announce(stats.PlayerJoined)
}

func refusal(err error) *messages.Closed {
	return closed(messages.CloseCode_CLOSE_CODE_REFUSED, script.Reason(err.Error()))
}

func (c *character) refuseLogin(attach *messages.Attach, err error) {
	c.end(attach.GetConnection(), refusal(err))
}

// logOut ends the login for a reason, or with nil, leaves it open to a late resume.
func (c *character) logOut(why *messages.Closed) {
	c.goOffline(why)
	if err := c.script.Hook(c.game.Characters.OnLogout); err != nil {
		c.script.Warn(err)
	}
	c.host.Flush()
	c.tellGroups(false)
	c.announce(stats.PlayerLeft)
}

func (c *character) goOffline(why *messages.Closed) {
	if c.record.Closed = why; why == nil {
		why = superseded
	}
	c.disconnect(why)
	c.record.Connection, c.session.giveUp = nil, time.Time{}
	c.commands.held = nil
	c.stream.clear()
	c.host.Save()
}

func (c *character) announce(kind stats.EventKind) {
	c.host.Env().Stats.Events.Announce(kind, stats.Fields{"character": c.id})
}
