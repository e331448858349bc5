package connection

import (
	"errors"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

// deliver passes on as much of a batch as follows the cursor and fits the link. The character
// repeats the rest.
func (c *connection) deliver(batch *messages.Deliver) {
	if c.ending != nil || len(batch.Deliveries) == 0 || !c.queueBacklog() {
		return
	}
	first := batch.Deliveries[0].GetCursor()
	if !c.cursor.takes(first.GetStream(), batch.After) {
		return
	}
	if first.GetSeq() <= c.cursor.confirmed {
		c.confirm()
	}
	for _, delivery := range batch.Deliveries {
		if seq := delivery.GetCursor().GetSeq(); seq > c.cursor.passed && !c.pass(delivery, seq) {
			return
		}
		if result := delivery.GetResult(); result != nil {
			c.held.release(result.Id)
		}
	}
}

func (c *connection) pass(delivery *messages.Delivery, seq uint64) bool {
	message := &messages.ToClient{Body: &messages.ToClient_Delivery{Delivery: delivery}}
	err := c.queue(message, link.SendOptions{Tag: linkTag(c.cursor.tagOf(seq), c.screen.queuedView)})
	if err == nil {
		c.cursor.pass(seq)
	} else if !errors.Is(err, link.ErrFull) {
		// No repeat can do better, and the stream cannot skip it.
		c.gateway.config.Logger.Error("a delivery cannot be sent, so the login ends", "character", c.character.name, "error", err)
		c.close(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_REFUSED, Reason: "a delivery cannot be sent: " + err.Error()})
	}
	return err == nil
}

func (c *connection) confirm() {
	c.tellCharacter(&messages.Confirm{Connection: c.peer(), Cursor: c.cursor.received()})
}
