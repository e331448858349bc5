package client

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// cursor is the last delivery taken.
type cursor struct{ stream, seq uint64 }

// advance moves to a position, and reports false if that is not past the cursor.
func (c *cursor) advance(to *messages.Cursor) bool {
	if cmp.Or(cmp.Compare(to.GetStream(), c.stream), cmp.Compare(to.GetSeq(), c.seq)) <= 0 {
		return false
	}
	*c = cursor{to.GetStream(), to.GetSeq()}
	return true
}

func (c *Client) takeDelivery(d *messages.Delivery) {
	if !c.cursor.advance(d.GetCursor()) {
		return
	}
	switch body := d.GetBody().(type) {
	case *messages.Delivery_Spawn:
		c.takeSpawn(body.Spawn)
	case *messages.Delivery_Waypoints:
		c.waypoints.merge(body.Waypoints.GetPages(), c.tellWaypoint)
	case *messages.Delivery_Sheet:
		c.sheet = body.Sheet
	case *messages.Delivery_Event:
		if tell := c.eventCallback(body.Event.GetType(), body.Event.GetPayload()); tell != nil {
			c.notify(tell)
		}
	case *messages.Delivery_Result:
		c.takeResult(body.Result)
	default:
		c.counters.unknown++
	}
}

func (c *Client) takeSpawn(spawn *messages.Spawn) {
	c.sheet = spawn.GetSheet()
	if c.spawn != nil {
		// The character has crashed, and the news of some waypoints may have been lost with it.
		c.waypoints.replace(spawn.GetPages(), c.tellWaypoint)
		return
	}
	c.spawn = &Spawn{Client: c, Character: c.character, Waypoints: map[string][]int{}, sheet: c.sheet}
	c.waypoints.replace(spawn.GetPages(), func(string, int, bool) {})
	for scene := range c.waypoints {
		if unlocked, _ := c.waypoints.list(scene); len(unlocked) > 0 {
			c.spawn.Waypoints[scene] = unlocked
		}
	}
	if c.shown != nil {
		close(c.ready)
	}
}

func (c *Client) tellWaypoint(scene string, waypoint int, saved bool) {
	tell := c.options.OnUnlocked
	if saved {
		tell = c.options.OnSaved
	}
	if tell != nil {
		c.notify(func() { tell(scene, waypoint) })
	}
}

// eventCallback returns what tells the game of an event, or nil if there is nothing to tell.
func (c *Client) eventCallback(typeID uint32, payload []byte) func() {
	if c.options.OnEvent == nil {
		return nil
	}
	event := c.decode(typeID, payload)
	if event == nil {
		return nil
	}
	return func() { c.options.OnEvent(event) }
}

func (c *Client) takeResult(result *messages.Result) {
	call := c.pending.take(result.GetId())
	if call == nil {
		return
	}
	switch refusal := result.GetRefusal(); result.GetOutcome() {
	case messages.Outcome_OUTCOME_DONE:
		var reply proto.Message
		if event := result.GetReply(); event != nil {
			reply = c.decode(event.GetType(), event.GetPayload())
		}
		call.finish(reply, nil)
	case messages.Outcome_OUTCOME_REFUSED:
		call.finish(nil, &Refusal{
			Code: RefusalCode(refusal.GetCode()), Reason: refusal.GetReason(),
			RetryAfter: time.Duration(refusal.GetRetryAfterMs()) * time.Millisecond,
		})
	default:
		call.finish(nil, ErrUnknown)
	}
}

// decode returns nil, and counts it, if the type is unknown or the payload is not of that type.
func (c *Client) decode(typeID uint32, payload []byte) proto.Message {
	if t := registry.find(typeID); t != nil {
		if m := t.New().Interface(); proto.Unmarshal(payload, m) == nil {
			return m
		}
	}
	c.counters.unknown++
	return nil
}
