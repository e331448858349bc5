// Package character is the actor behind each character. It owns the character's sheet, waypoint
// masks, login and place. Everything that a player sends as a command or gets reliably passes
// through it, in order, which is what lets a client resume on any node.
package character

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// Kind returns what a node needs to run a game's characters.
func Kind(env lasting.Env) clustered.Kind {
	return lasting.Kind(&lasting.Spec{Env: env, Start: start, Waypoints: true, SaveAfter: saveAfter, IdleAfter: idleAfter})
}

type character struct {
	host   *lasting.Host
	game   *script.Game
	id     string
	script *script.Script
	record *messages.CharacterRecord
	// exists is false until the first login, and again once the character is erased.
	exists, erased bool

	session   session
	visit     visit
	waypoints waypoints
	stream    stream
	commands  commands
	operators []operator
}

func start(host *lasting.Host, loaded lasting.Loaded) (lasting.Body, error) {
	c := &character{host: host, game: host.Env().Game, record: loaded.Record.GetCharacter(), erased: loaded.Erased}
	_, c.id = script.Split(host.Name())
	if c.exists = c.record != nil; !c.exists {
		c.record = &messages.CharacterRecord{}
	}
	var err error
	if c.script, err = host.NewScript(c.game.Characters.Kind, loaded.Record.GetScript(), loaded.SchemaVersion); err != nil {
		return nil, err
	}
	c.script.Host = c.game.Characters.Bind(c.script, forScript{c})
	c.waypoints.restore(loaded.Pages)
	c.stream.restore(host.Run(), loaded.Handover)
	c.commands.restore(loaded.Handover, host.Now())
	if c.online() {
		c.session.pid = clustered.PID(c.record.GetConnection())
		c.session.takenOver = loaded.Handover == nil
		c.doubtConnection()
		c.stream.needsSpawn = true // A sheet that was held back for a slow client is not handed over.
	}
	host.Env().Stats.Characters.Inc()
	return c, nil
}

func (c *character) Receive(message any) {
	switch msg := message.(type) {
	case *messages.Attach:
		c.attach(msg)
	case *messages.Detach:
		c.detach(msg)
	case *messages.Submit:
		c.submit(msg)
	case *messages.Ran:
		c.ran(msg)
	case *messages.Confirm:
		c.confirm(msg)
	case *messages.Unlock:
		c.unlock(msg)
	case *messages.StoreReply:
		c.pagesWritten(msg.GetPagesWritten())
	case *messages.Saved:
		c.pagesRead(msg.GetPages())
	case *messages.Seat:
		c.seated(msg)
	case *messages.Entered:
		c.entered(msg)
	case *messages.Left:
		c.left(msg)
	case *messages.Check:
		c.check(msg)
	case *messages.Kick:
		c.kick(msg)
	case *messages.Inspect:
		c.answerOperator(msg.GetReplyTo())
	case clustered.Changed:
		c.doubtConnection()
		c.doubtPlace()
	default:
		c.host.Unexpected(msg)
	}
}

func (c *character) Notice(notice *messages.Notice) {
	switch body := notice.GetBody().(type) {
	case *messages.Notice_Event:
		c.deliver(&messages.Delivery{Body: &messages.Delivery_Event{Event: body.Event}})
	case *messages.Notice_Travel:
		c.travel(body.Travel)
	default:
		c.host.Unexpected(body)
	}
}

func (c *character) Advance() time.Time {
	next := c.publishDirtyPages()
	if c.host.Frozen() {
		return next
	}
	c.answerOperators()
	return lasting.Earliest(next, c.watchConnection(), c.takePlace(), c.sendCommands(), c.sendDeliveries())
}

func (c *character) Call(call *messages.Call) (proto.Message, error) {
	if !c.exists {
		return nil, errNoSuchCharacter
	}
	return c.script.Run(call, script.Origin{})
}

func (c *character) Script() *script.Script { return c.script }

func (c *character) Capture(save *messages.Save, record *messages.Record, reason lasting.Reason) func() {
	if c.erased {
		save.EraseCharacter = c.id
	}
	if !c.exists {
		record.Script = nil
		return nil
	}
	if c.waypoints.reread {
		c.waypoints.reread, save.ReadCharacter = false, c.id
	}
	record.Body = &messages.Record_Character{Character: proto.CloneOf(c.record)}
	if reason != lasting.Running {
		c.stream.capture(record.GetHandover())
		c.commands.capture(record.GetHandover(), c.host.Now())
	}
	return nil
}

func (c *character) Busy() bool {
	return c.online() || c.record.GetPresent() || c.record.GetLeaving() != nil
}

func (c *character) Settled() bool { return c.waypoints.dirtySince.IsZero() }

func (c *character) Stop() {
	stats := c.host.Env().Stats
	stats.Characters.Dec()
	stats.Dirty.Set(c.id, 0, time.Time{})
}
