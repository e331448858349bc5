package client

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// pending holds the commands of a login that have no result yet, in the order of their ids, and
// knows which of them the current link has been given.
type pending struct {
	last     uint64 // the highest id given out
	handed   uint64 // the highest id handed to the current link
	bytes    int
	commands []pendingCommand
}

type pendingCommand struct {
	command *messages.Command
	call    *Call
	sent    time.Time // zero until a link has taken it
}

// add numbers the command and keeps it.
func (p *pending) add(command *messages.Command, call *Call) error {
	size := len(command.GetPayload())
	if len(p.commands) >= maxPending || p.bytes+size > maxPendingBytes {
		return fmt.Errorf("%w: %d of them with %d bytes, where the limits are %d and %d: wait for some to end",
			ErrBusy, len(p.commands), p.bytes, maxPending, maxPendingBytes)
	}
	p.last++
	command.Id = p.last
	p.bytes += size
	p.commands = append(p.commands, pendingCommand{command: command, call: call})
	return nil
}

// hand passes to send, in order, the commands that the link does not have, until send refuses one.
func (p *pending) hand(now time.Time, send func(*messages.Command) bool) {
	for i := range p.commands {
		next := &p.commands[i]
		if next.command.GetId() <= p.handed {
			continue
		}
		next.command.Settled = p.commands[0].command.GetId() - 1
		if !next.sent.IsZero() {
			next.command.AgeMs = uint32(max(1, min(now.Sub(next.sent).Milliseconds(), math.MaxUint32)))
		}
		if !send(next.command) {
			return
		}
		p.handed = next.command.GetId()
		if next.sent.IsZero() {
			next.sent = now
		}
	}
}

// relink makes hand start again from the oldest command.
// Claims lose their view, whose number means something else on the new link.
func (p *pending) relink() {
	p.handed = 0
	for _, c := range p.commands {
		if claim := c.command.GetClaim(); claim != nil {
			claim.View = 0
		}
	}
}

// take forgets a command and returns its call, or nil if it has had a result already.
func (p *pending) take(id uint64) *Call {
	i := slices.IndexFunc(p.commands, func(c pendingCommand) bool { return c.command.GetId() == id })
	if i < 0 {
		return nil
	}
	taken := p.commands[i]
	p.bytes -= len(taken.command.GetPayload())
	p.commands = slices.Delete(p.commands, i, i+1)
	return taken.call
}

// abandon ends every call as unknown.
func (p *pending) abandon(cause error) {
	for _, c := range p.commands {
		c.call.finish(nil, fmt.Errorf("%w: %w", ErrUnknown, cause))
	}
	p.commands, p.bytes = nil, 0
}
