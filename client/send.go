package client

import (
	"errors"
	"fmt"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// goodbyeTag marks the one reliable message whose arrival the client waits for.
const goodbyeTag = 1

// Input sends the player's input for one tick, at once, and returns its number: see
// Picture.LastInput. Call it once a tick; the shard applies no more than that. An input takes at
// most 128 bytes. It is repeated for a short while if it is lost, and dropped if it would be late.
func (c *Client) Input(input proto.Message) (number uint32, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.closedErr(); err != nil {
		return 0, err
	}
	if c.body, err = (proto.MarshalOptions{}).MarshalAppend(c.body[:0], input); err != nil {
		return 0, fmt.Errorf("encoding an input: %w", err)
	}
	if number, err = c.inputs.Push(c.body); err != nil {
		return 0, err
	}
	c.lastInput = number
	now := time.Now()
	c.line.write(now)
	c.service(now)
	return number, nil
}

// Command asks the player's character or shard to run its handler for m. Commands run in the order
// in which they are sent, and at most once, even across a resume.
func (c *Client) Command(m proto.Message) *Call {
	return c.submit(&messages.Command{}, m, nil)
}

// CommandTo is Command for a gameplay actor, named as "kind/name".
func (c *Client) CommandTo(actor string, m proto.Message) *Call {
	if actor == "" || len(actor) > maxTarget || !utf8.ValidString(actor) {
		return refused(RefusedInvalid, fmt.Sprintf("%.40q is not an actor: use kind/name, in at most %d bytes of UTF-8", actor, maxTarget))
	}
	return c.submit(&messages.Command{Target: actor}, m, nil)
}

// Claim is a Command that the shard judges against the moment that the player saw, such as a shot.
// Give it the picture in which the player aimed. It is charged to the rewind budget, by its depth.
func (c *Client) Claim(seen *Picture, m proto.Message) *Call {
	if seen == nil {
		return refused(RefusedInvalid, "a claim needs the picture that the player saw")
	}
	claim := &messages.Claim{Tick: seen.Tick, DelayMs: uint32(seen.delay.Milliseconds())}
	return c.submit(&messages.Command{Claim: claim}, m, seen)
}

func (c *Client) submit(command *messages.Command, m proto.Message, seen *Picture) *Call {
	if m == nil {
		return refused(RefusedInvalid, "the command is nil")
	}
	payload, err := proto.Marshal(m)
	switch {
	case err != nil:
		return refused(RefusedInvalid, err.Error())
	case len(payload) > maxPayload:
		return refused(RefusedInvalid, fmt.Sprintf("%s has %d bytes: send at most %d", proto.MessageName(m), len(payload), maxPayload))
	}
	command.Type, command.Payload = typeOf(m), payload

	c.mu.Lock()
	defer c.mu.Unlock()
	call := newCall()
	if err := c.closedErr(); err != nil {
		return call.finish(nil, err)
	}
	if seen != nil {
		if !c.line.viewing || seen.timeline != c.next.id {
			return refused(RefusedMoved, "the picture is of a view that the player has left")
		}
		command.Claim.View = c.view.GetNumber()
	}
	command.Visit = c.view.GetVisit()
	if err := c.pending.add(command, call); err != nil {
		return call.finish(nil, err)
	}
	c.service(time.Now())
	return call
}

func refused(code RefusalCode, reason string) *Call {
	return newCall().finish(nil, &Refusal{Code: code, Reason: reason})
}

func (c *Client) closedErr() error {
	if c.leaving {
		return ErrClosed
	}
	return c.err
}

// handCommands gives the current link the commands that it lacks, as far as it has room.
func (c *Client) handCommands(now time.Time) {
	l := c.line
	if l.lost != nil || c.leaving {
		return
	}
	handed := false
	c.pending.hand(now, func(command *messages.Command) bool {
		message, err := proto.Marshal(&messages.ToServer{Body: &messages.ToServer_Command{Command: command}})
		if err == nil {
			err = l.endpoint.Send(message, link.SendOptions{Urgent: command.GetClaim() != nil})
		}
		handed = handed || err == nil
		return err == nil
	})
	if handed {
		l.write(now)
	}
}

// sayGoodbye starts to log out, and returns how long to wait for the node to confirm it.
func (c *Client) sayGoodbye() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hangUp()
	now, l := time.Now(), c.line
	if c.err != nil || l == nil || !l.works(now) {
		return 0
	}
	if !c.leaving {
		c.leaving = true
		message, err := proto.Marshal(&messages.ToServer{Body: &messages.ToServer_Goodbye{Goodbye: &messages.Goodbye{}}})
		if errors.Join(err, l.endpoint.Send(message, link.SendOptions{Urgent: true, Tag: goodbyeTag})) != nil {
			return 0
		}
		l.write(now)
	}
	return goodbyeWait + 2*l.endpoint.RoundTrip()
}

// service does all that is due, and sets the timer to call it again. Each input calls it too, so
// the timer never fires while the game plays at 20 Hz or more.
func (c *Client) service(now time.Time) {
	if c.err != nil {
		return
	}
	c.timer.Reset(link.AckDelay)
	c.handCommands(now)
	c.line.flush(now)
	c.watchLink(now)
}

func (c *Client) onTimer() {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.leaving {
		c.line.write(now) // Goodbye rides in every packet.
	}
	c.service(now)
}
