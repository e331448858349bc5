package connection

import (
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// packet is a buffer that holds any packet: as a message, one from the client.
type packet struct {
	size  int
	bytes [link.MaxPacket]byte
}

// packets lends every connection its buffers, for one message at a time.
var packets = sync.Pool{New: func() any { return new(packet) }}

func borrow() *packet { return packets.Get().(*packet) }

// Packet implements transport.Receiver.
func (c *connection) Packet(plaintext []byte) {
	if len(plaintext) > link.MaxPacket {
		c.countDropped("malformed")
		return
	}
	p := borrow()
	p.size = copy(p.bytes[:], plaintext)
	c.hand(p)
}

func (c *connection) countDropped(reason string) {
	c.gateway.config.Stats.PacketsDropped.WithLabelValues(reason).Inc()
}

func (c *connection) read(p *packet) {
	defer packets.Put(p)
	if !c.work.take(c.now, 1) {
		c.countDropped("message_rate")
		return
	}
	c.unanswered++
	playing := c.ending == nil
	switch err := c.endpoint.Read(c.now, p.bytes[:p.size], (*contents)(c)); {
	case err == nil:
	case errors.Is(err, link.ErrTooLarge):
		c.expel(err.Error())
	case errors.Is(err, link.ErrRepeat):
		c.countDropped("repeated")
	default:
		c.countDropped("malformed")
	}
	if c.cursor.confirm(c.endpoint.Confirmed() >> viewBits) {
		c.confirm()
	}
	if c.ending != nil {
		if playing && !c.ending.telling {
			c.write(nil, 0) // Confirms a Goodbye while there is still a link to do it.
		}
		c.windDown()
	}
}

// contents is a connection as the link.Handler of its own packets.
type contents connection

func (c *contents) Acked(note uint32)            { c.screen.encoder.Acked(note) }
func (c *contents) Unreliable(body []byte) error { return (*connection)(c).takeInputs(body) }
func (c *contents) Message(message []byte)       { (*connection)(c).takeMessage(message) }

// say sends the client a message that must arrive. It joins the link when the actor flushes.
func (c *connection) say(message *messages.ToClient) {
	if len(c.backlog) >= maxBacklog {
		c.queueBacklog()
	}
	if len(c.backlog) >= maxBacklog {
		c.expel("the client sends commands faster than it takes their refusals")
	} else if c.ending == nil {
		c.backlog = append(c.backlog, message)
	}
}

// queueBacklog moves to the link what it has room for, and reports whether that was all.
func (c *connection) queueBacklog() bool {
	if !c.character.welcomed && c.ending == nil {
		return false
	}
	for len(c.backlog) > 0 {
		message := c.backlog[0]
		view, options := c.screen.queuedView, link.SendOptions{Urgent: message.GetClosed() != nil}
		if v := message.GetView(); v != nil {
			view, options = v.Number, link.SendOptions{Urgent: true, Tag: linkTag(c.cursor.tag, v.Number)}
		}
		err := c.queue(message, options)
		if errors.Is(err, link.ErrFull) {
			return false
		} else if err != nil {
			c.gateway.config.Logger.Error("a message to a client is dropped", "character", c.character.name, "error", err)
		}
		c.screen.queuedView = view
		c.backlog[0], c.backlog = nil, c.backlog[1:]
	}
	c.backlog = nil
	return true
}

func (c *connection) queue(message *messages.ToClient, options link.SendOptions) error {
	scratch := borrow()
	defer packets.Put(scratch)
	encoded, err := proto.MarshalOptions{}.MarshalAppend(scratch.bytes[:0], message)
	if err != nil {
		return err
	}
	return c.endpoint.Send(encoded, options)
}

// viewBits is how many low bits of a link's tag hold the last view queued. The rest hold the
// cursor's tag, so that the one tag that the link confirms speaks for both.
const viewBits = 16

func linkTag(delivery uint64, view uint32) uint64 { return delivery<<viewBits | uint64(uint16(view)) }

// flush sends the packets that are due, unless all that is due can ride with the next snapshot.
func (c *connection) flush() {
	if c.gone.Load() {
		return
	}
	if len(c.backlog) > 0 {
		c.queueBacklog()
	}
	for !c.canWait() && c.endpoint.Due(c.now) {
		if !c.write(nil, 0) {
			return
		}
	}
}

// canWait reports whether a snapshot is coming soon, and neither side has data in bulk.
func (c *connection) canWait() bool {
	return c.now.Before(c.screen.frameBy) && c.unanswered < maxUnanswered &&
		(c.endpoint.Queued() == 0 || c.endpoint.Room(c.now) > link.MaxUnreliable/2)
}

// write sends one packet, if the window lets it.
func (c *connection) write(body []byte, note uint32) bool {
	scratch := borrow()
	defer packets.Put(scratch)
	out := c.endpoint.Write(c.now, scratch.bytes[:0], body, note)
	if out == nil {
		return false
	}
	c.unanswered = 0
	c.client.Send(out)
	return true
}
