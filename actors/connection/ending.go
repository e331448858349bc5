package connection

import (
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// ending is what a connection that is over still has to see done, until its deadline.
type ending struct {
	deadline time.Time
	detach   *messages.Detach // nil once the character has let go
	retry    backoff
	telling  bool // the client has yet to confirm Closed
}

// dismissal ends a connection on the gateway's order.
type dismissal struct{ closed *messages.Closed }

// linkLost says that the transport has lost the link.
type linkLost struct{}

func (dismissal) Essential() {}
func (linkLost) Essential()  {}

// Closed implements transport.Receiver.
func (c *connection) Closed() { c.tell(linkLost{}) }

// leave ends the connection of a client that has gone, or has said that it is going.
func (c *connection) leave(logout bool) {
	c.end(nil, &messages.Detach{Connection: c.peer(), Logout: logout})
	c.ending.telling = false
	c.windDown()
}

// close tells the client why the connection ends. Unless the client may resume, it is logged out.
func (c *connection) close(closed *messages.Closed) {
	c.end(closed, &messages.Detach{Connection: c.peer(), Logout: closed.GetCode() != messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE})
	c.windDown()
}

// expel ends the login of a client that has broken the protocol.
func (c *connection) expel(reason string) {
	if c.ending == nil {
		c.gateway.config.Logger.Debug("a client broke the protocol", "character", c.character.name, "reason", reason)
		c.backlog = nil
		c.close(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_PROTOCOL, Reason: reason})
	}
}

// ended takes the character's word that the connection is not its own.
func (c *connection) ended(closed *messages.Closed) {
	if closed == nil {
		closed = unavailable("the character has let this link go")
	}
	c.end(closed, nil)
	c.ending.detach = nil
	c.windDown()
}

// end starts the ending, unless one has begun.
func (c *connection) end(closed *messages.Closed, detach *messages.Detach) {
	if c.ending != nil {
		return
	}
	c.ending = &ending{deadline: c.now.Add(linger), detach: detach, telling: closed != nil}
	c.held, c.screen.frameBy = held{}, time.Time{}
	c.unfollow()
	if !c.character.welcomed {
		c.backlog = nil
	}
	if closed != nil {
		c.backlog = append(c.backlog, &messages.ToClient{Body: &messages.ToClient_Closed{Closed: closed}})
	}
}

// windDown repeats Detach, and stops the actor once both sides have heard or the time is up.
func (c *connection) windDown() {
	e := c.ending
	if len(c.backlog) == 0 && c.endpoint.Queued() == 0 {
		e.telling = false
	}
	if !c.now.Before(e.deadline) || e.detach == nil && !e.telling {
		c.drop()
	} else if e.detach != nil && e.retry.due(c.now, firstRetry, firstRetry) {
		c.tellCharacter(e.detach)
	}
}

// drop stops the connection without a word. It is safe from any goroutine.
func (c *connection) drop() {
	if c.gone.CompareAndSwap(false, true) {
		c.client.Close()
		c.gateway.forget(c)
		c.gateway.root.Stop(c.pid)
	}
}

// stopped also clears up after a panic, which leaves the client to resume.
func (c *connection) stopped() {
	c.tellCharacter(&messages.Detach{Connection: c.peer()})
	c.drop()
	c.unfollow()
}
