package character

import (
	"bytes"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/messages"
)

// stream holds all that the character has for its client, until the client confirms it.
type stream struct {
	id, last uint64
	waiting  []*messages.Delivery
	bytes    int
	// sent counts the waiting deliveries that went to the connection since the last rewind.
	sent, sentBytes int
	retry           lasting.Retry

	needsSpawn bool
	// sheet is the last one that was put in the stream.
	sheet []byte
}

func (s *stream) push(delivery *messages.Delivery) {
	s.last++
	delivery.Cursor = &messages.Cursor{Stream: s.id, Seq: s.last}
	s.waiting, s.bytes = append(s.waiting, delivery), s.bytes+proto.Size(delivery)
}

func (s *stream) overflows() bool {
	return len(s.waiting) > maxDeliveries || s.bytes > maxDeliveryBytes
}

func (s *stream) confirm(cursor *messages.Cursor) (progress bool) {
	for cursor.GetStream() == s.id && len(s.waiting) > 0 && s.waiting[0].GetCursor().GetSeq() <= cursor.GetSeq() {
		size := proto.Size(s.waiting[0])
		if s.sent > 0 {
			s.sent, s.sentBytes = s.sent-1, s.sentBytes-size
		}
		s.waiting[0] = nil
		s.waiting, s.bytes, progress = s.waiting[1:], s.bytes-size, true
	}
	return progress
}

// rewind has all that waits sent again.
func (s *stream) rewind() { s.sent, s.sentBytes = 0, 0 }

func (s *stream) clear() { *s = stream{id: s.id, last: s.last} }

// next returns the unsent deliveries that the window has room for, or nil.
func (s *stream) next() *messages.Deliver {
	from := s.sent
	for ; s.sent < len(s.waiting) && s.sentBytes < deliveryWindow; s.sent++ {
		s.sentBytes += proto.Size(s.waiting[s.sent])
	}
	if s.sent == from {
		return nil
	}
	deliver := &messages.Deliver{Deliveries: slices.Clone(s.waiting[from:s.sent])}
	if from > 0 {
		deliver.After = s.waiting[from-1].GetCursor().GetSeq()
	}
	return deliver
}

// updateSpawn gives newer pages to a spawn payload that is yet to be sent.
func (s *stream) updateSpawn(pages []*messages.WaypointPage) {
	for i := s.sent; i < len(s.waiting); i++ {
		if old := s.waiting[i]; old.GetSpawn() != nil {
			s.waiting[i] = proto.CloneOf(old)
			s.waiting[i].GetSpawn().Pages = pages
			s.bytes += proto.Size(s.waiting[i]) - proto.Size(old)
		}
	}
}

func (s *stream) holdsResult(command uint64) bool {
	return slices.ContainsFunc(s.waiting, func(d *messages.Delivery) bool { return d.GetResult().GetId() == command })
}

func (s *stream) capture(handover *messages.Handover) {
	handover.LastDelivery, handover.Deliveries = s.last, slices.Clone(s.waiting)
}

func (s *stream) restore(id uint64, handover *messages.Handover) {
	*s = stream{id: id, last: handover.GetLastDelivery(), waiting: handover.GetDeliveries()}
	for _, delivery := range s.waiting {
		s.bytes += proto.Size(delivery)
	}
}

// deliver queues something for the client, behind the state that it should see first.
func (c *character) deliver(delivery *messages.Delivery) {
	if c.online() && !c.stream.overflows() {
		c.deliverState()
		c.stream.push(delivery)
	}
}

// deliverState queues the spawn payload if the client has none, or else the sheet if it has changed.
// A client that is behind skips sheets.
func (c *character) deliverState() {
	s := &c.stream
	sheet, err := c.script.Encoded()
	switch {
	case err != nil: // No handler can leave a sheet that cannot be encoded.
	case s.needsSpawn:
		s.needsSpawn, s.sheet = false, sheet
		s.push(&messages.Delivery{Body: &messages.Delivery_Spawn{Spawn: &messages.Spawn{Sheet: sheet, Pages: c.waypoints.pages(c.game)}}})
	case s.bytes < deliveryWindow && !bytes.Equal(sheet, s.sheet):
		s.sheet = sheet
		s.push(&messages.Delivery{Body: &messages.Delivery_Sheet{Sheet: sheet}})
	}
}

func (c *character) confirm(confirm *messages.Confirm) {
	if c.isCurrent(confirm.GetConnection()) && c.stream.confirm(confirm.GetCursor()) {
		c.stream.retry = lasting.Retry{}
		c.stream.retry.Due(c.host.Now())
	}
}

func (c *character) sendDeliveries() time.Time {
	s, now := &c.stream, c.host.Now()
	if s.overflows() {
		c.logOut(tooSlow)
		return now
	}
	if !c.reachable() {
		return time.Time{}
	}
	if c.deliverState(); len(s.waiting) == 0 {
		return time.Time{}
	}
	if s.sent == 0 {
		s.retry = lasting.Retry{}
	}
	if s.retry.Due(now) {
		s.rewind()
	}
	if deliver := s.next(); deliver != nil {
		c.host.SendTo(c.session.pid, deliver)
	}
	return s.retry.At()
}
