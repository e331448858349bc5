package character

import (
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// commands holds a login's commands until they have results. Each goes to the actor that runs it
// only once the one before has run, so they run in order even on different actors.
type commands struct {
	last uint64
	held []*command
}

type command struct {
	runner string
	run    *messages.Run
	// since is when the age in run was true. It is zero until the command has been sent.
	since time.Time
	// ran is set for a lasting command that waits only for its save.
	ran   bool
	retry lasting.Retry
}

func (c *command) id() uint64 { return c.run.GetCommand().GetId() }

// attempt returns the command as it is to be sent now.
func (c *command) attempt(now time.Time) *messages.Run {
	if c.since.IsZero() {
		return c.run
	}
	first := c.run.GetCommand()
	return &messages.Run{Character: c.run.GetCharacter(), Login: c.run.GetLogin(), Refusal: c.run.GetRefusal(), Command: &messages.Command{
		Id: first.GetId(), Type: first.GetType(), Payload: first.GetPayload(), Settled: first.GetSettled(), Visit: first.GetVisit(),
		Claim: first.GetClaim(), AgeMs: uint32(min(int64(first.GetAgeMs())+now.Sub(c.since).Milliseconds()+1, 1<<31)),
	}}
}

func (c *commands) index(id uint64) int {
	return slices.IndexFunc(c.held, func(held *command) bool { return held.id() == id })
}

func (c *commands) capture(handover *messages.Handover, now time.Time) {
	handover.LastCommand = c.last
	for _, held := range c.held {
		handover.Commands = append(handover.Commands, &messages.HeldCommand{Runner: held.runner, Run: held.attempt(now)})
	}
}

func (c *commands) restore(handover *messages.Handover, now time.Time) {
	c.last = handover.GetLastCommand()
	for _, held := range handover.GetCommands() {
		restored := &command{runner: held.GetRunner(), run: held.GetRun()}
		if held.GetRun().GetCommand().GetAgeMs() > 0 {
			restored.since = now
		}
		c.held = append(c.held, restored)
	}
}

// skipped answers a repeat of a command that the limiter refused the first time, and that later ones have overtaken.
var skipped = &messages.Refusal{Code: messages.RefusalCode_REFUSAL_CODE_RATE, Reason: "it was refused, and later commands have run since"}

func (c *character) submit(submit *messages.Submit) {
	queue, sent := &c.commands, submit.GetCommand()
	if !c.isCurrent(submit.GetConnection()) || submit.GetAfter() > queue.last || len(queue.held) >= maxCommands {
		return
	}
	run := &messages.Run{Character: c.id, Login: c.record.GetLogin(), Command: sent, Refusal: submit.GetRefusal()}
	if sent.GetId() <= queue.last {
		if queue.index(sent.GetId()) >= 0 || c.stream.holdsResult(sent.GetId()) {
			return
		}
		run.Refusal = skipped
	}
	queue.last = max(queue.last, sent.GetId())
	switch runner, code, reason := c.route(sent); {
	case runner != "":
		queue.held = append(queue.held, &command{runner: runner, run: run})
	case code == messages.RefusalCode_REFUSAL_CODE_MOVED && c.host.MayHaveRun(sent):
		c.deliverResult(&messages.Result{Id: sent.GetId(), Outcome: messages.Outcome_OUTCOME_UNKNOWN})
	default:
		c.deliverResult(c.host.Refuse(sent, code, reason))
	}
}

// route names the actor that runs a command, or says why none does.
func (c *character) route(sent *messages.Command) (runner string, code messages.RefusalCode, reason string) {
	if target := sent.GetTarget(); target != "" {
		kind, name := script.Split(target)
		if actors := c.game.Actors[kind]; actors == nil || actors.Command(sent.GetType()) == nil {
			return "", messages.RefusalCode_REFUSAL_CODE_INVALID, fmt.Sprintf("%.64q takes no command with the type id %#x", kind, sent.GetType())
		}
		if err := script.CheckName(kind, name); err != nil {
			return "", messages.RefusalCode_REFUSAL_CODE_INVALID, err.Error()
		}
		return target, 0, ""
	}
	if c.game.Characters.Command(sent.GetType()) != nil {
		return c.host.Name(), 0, ""
	}
	if shard := c.shardOfVisit(sent.GetVisit()); shard != "" {
		return shardAddress(shard), 0, ""
	}
	return "", messages.RefusalCode_REFUSAL_CODE_MOVED, "the player has left the shard that the command was for"
}

func (c *character) ran(ran *messages.Ran) {
	i := c.commands.index(ran.GetId())
	switch {
	case i < 0 || ran.GetLogin() != c.record.GetLogin():
	case ran.GetResult() == nil:
		c.commands.held[i].ran = true
	default:
		c.commands.held = slices.Delete(c.commands.held, i, i+1)
		c.deliverResult(ran.GetResult())
	}
}

func (c *character) deliverResult(result *messages.Result) {
	c.deliver(&messages.Delivery{Body: &messages.Delivery_Result{Result: result}})
}

func (c *character) sendCommands() (next time.Time) {
	now := c.host.Now()
	for _, held := range c.commands.held {
		if held.retry.Due(now) {
			c.host.Send(held.runner, held.attempt(now))
			held.since = lasting.Earliest(held.since, now)
		}
		if next = lasting.Earliest(next, held.retry.At()); !held.ran {
			break
		}
	}
	return next
}
