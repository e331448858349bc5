package connection

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// held keeps the commands that went to the character, in order, until their results pass through.
type held struct {
	commands     []heldCommand
	count, bytes int // of the admitted ones

	last           uint64   // the highest id that the client has sent on this link
	early          []uint64 // ids past last whose results have passed already
	refusedRepeats int
}

type heldCommand struct {
	command *messages.Command // shared with the character, so never changed
	refusal *messages.Refusal
	since   time.Time
	sent    bool
	retry   backoff
}

// follows reports whether a command's id is past all before it, and makes it the last.
func (h *held) follows(id uint64) bool {
	if id <= h.last {
		return false
	}
	h.last = id
	return true
}

// answered reports whether a repeat has crossed its result on the way, and so needs nothing more.
func (h *held) answered(id uint64) bool {
	found := slices.Contains(h.early, id)
	h.early = slices.DeleteFunc(h.early, func(early uint64) bool { return early <= id })
	return found
}

func (h *held) fits(command *messages.Command) bool {
	return h.count < maxHeld && h.bytes+len(command.Payload) <= maxHeldBytes
}

// admit holds a command that fits.
func (h *held) admit(now time.Time, command *messages.Command) {
	h.count++
	h.bytes += len(command.Payload)
	h.commands = append(h.commands, heldCommand{command: command, since: now})
}

// refuse holds a refused repeat, without its payload. It reports false past maxRefusedRepeats.
func (h *held) refuse(now time.Time, command *messages.Command, refusal *messages.Refusal) bool {
	if h.refusedRepeats == maxRefusedRepeats {
		return false
	}
	h.refusedRepeats++
	command.Payload = nil
	h.commands = append(h.commands, heldCommand{command: command, refusal: refusal, since: now})
	return true
}

// release forgets a command whose result has passed through.
func (h *held) release(id uint64) {
	if id > h.last && len(h.early) < maxRefusedRepeats && !slices.Contains(h.early, id) {
		h.early = append(h.early, id)
	}
	h.forget(id, id)
}

// settle forgets the commands up to an id, whose results the client has.
func (h *held) settle(id uint64) { h.forget(0, id) }

func (h *held) forget(first, last uint64) {
	h.commands = slices.DeleteFunc(h.commands, func(c heldCommand) bool {
		found := first <= c.command.Id && c.command.Id <= last
		if found && c.refusal == nil {
			h.count--
			h.bytes -= len(c.command.Payload)
		}
		return found
	})
}

// hurry makes every command due.
func (h *held) hurry() {
	for i := range h.commands {
		h.commands[i].retry = backoff{}
	}
}

// nextDue is when a command is next to be submitted, if that is before the limit.
func (h *held) nextDue(limit time.Time) time.Time {
	for i := range h.commands {
		limit = earlier(limit, h.commands[i].retry.next)
	}
	return limit
}

// due yields a Submit for each command whose time has come, in order.
func (h *held) due(now time.Time) iter.Seq[*messages.Submit] {
	return func(yield func(*messages.Submit) bool) {
		var after uint64
		for i := range h.commands {
			c := &h.commands[i]
			if c.retry.due(now, firstResubmit, lastResubmit) &&
				!yield(&messages.Submit{Command: c.attempt(now), After: after, Refusal: c.refusal}) {
				return
			}
			after = c.command.Id
		}
	}
}

// attempt is the command as it goes now: itself at first, and then a copy that says how old it is.
func (c *heldCommand) attempt(now time.Time) *messages.Command {
	first := c.command
	if !c.sent && first.AgeMs == 0 {
		c.sent = true
		return first
	}
	age := min(int64(first.AgeMs)+max(1, now.Sub(c.since).Milliseconds()), math.MaxUint32)
	return &messages.Command{
		Id: first.Id, Type: first.Type, Payload: first.Payload, Target: first.Target,
		Settled: first.Settled, AgeMs: uint32(age), Visit: first.Visit, Claim: first.Claim,
	}
}
