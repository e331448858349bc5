package connection

import "github.com/waystone-engine/waystone/messages"

// cursor is how far a character's stream has been passed to the link, and how far the client has it.
//
// The link reports what has arrived by tags, which must grow across streams. So a delivery's tag is
// its seq plus the last tag of the streams before.
type cursor struct {
	stream            uint64
	passed, confirmed uint64
	base, tag         uint64
}

func cursorAt(received *messages.Cursor) cursor {
	return cursor{stream: received.GetStream(), passed: received.GetSeq(), confirmed: received.GetSeq()}
}

// takes reports whether a batch goes on from the cursor. A higher stream replaces the cursor.
func (c *cursor) takes(stream, after uint64) bool {
	if stream > c.stream {
		*c = cursor{stream: stream, base: c.tag, tag: c.tag}
	}
	return stream == c.stream && after <= c.passed
}

func (c *cursor) tagOf(seq uint64) uint64 { return c.base + seq }

// pass records that the link has taken a delivery.
func (c *cursor) pass(seq uint64) { c.passed, c.tag = seq, c.tagOf(seq) }

// confirm takes the link's last confirmed tag, and reports whether the client has more than before.
func (c *cursor) confirm(tag uint64) bool {
	if tag <= c.base || tag > c.tag || tag-c.base <= c.confirmed {
		return false
	}
	c.confirmed = tag - c.base
	return true
}

// received is the last delivery that the client is known to have.
func (c *cursor) received() *messages.Cursor {
	return &messages.Cursor{Stream: c.stream, Seq: c.confirmed}
}
