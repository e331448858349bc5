package client

import (
	"errors"
	"time"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/messages"
)

// line is the client's end of one link. It is a candidate until it is welcomed, and then the
// client's own until another is. All of it but conn is under the client's lock.
type line struct {
	client   *Client
	conn     dial.Conn
	address  string
	opened   time.Time
	decided  chan struct{} // closed once it is welcomed or lost
	endpoint link.Endpoint
	decoder  snapshot.Decoder

	node     string
	welcomed bool
	viewing  bool  // the client's view is this link's
	lost     error // why it is over

	// Of the packet being read.
	now    time.Time
	early  []byte // a body that the decoder ignored, whose View may follow in the same packet
	closed *messages.Closed
}

// read is the line's goroutine.
func (l *line) read() {
	for {
		packet, err := l.conn.Receive()
		l.client.mu.Lock()
		if err == nil && l.lost == nil {
			err = l.take(time.Now(), packet)
		}
		if err != nil {
			l.drop(err)
			l.client.lineLost(l)
		}
		over := l.lost != nil
		l.client.mu.Unlock()
		if over {
			return
		}
	}
}

// take reads a packet. An error ends the link.
func (l *line) take(now time.Time, packet []byte) error {
	c := l.client
	l.now = now
	err := l.endpoint.Read(now, packet, l)
	l.early = nil
	switch {
	case errors.Is(err, link.ErrTooLarge):
		return &CloseError{Code: ClosedProtocol, Reason: err.Error()}
	case l.closed != nil:
		l.write(now) // The node lingers until it has the ack.
		return closeError(l.closed)
	case l.endpoint.Confirmed() == goodbyeTag:
		c.end(ErrClosed)
	}
	if l == c.line {
		c.handCommands(now)
		c.watchLink(now)
	}
	l.flush(now)
	return nil
}

func closeError(closed *messages.Closed) *CloseError {
	return &CloseError{Code: CloseCode(closed.GetCode()), Reason: closed.GetReason()}
}

// Acked is link.Handler's.
func (l *line) Acked(note uint32) { l.client.inputs.Acked(note) }

// Unreliable is link.Handler's.
func (l *line) Unreliable(body []byte) error {
	s, err := l.decoder.Decode(body)
	switch {
	case s != nil:
		l.client.takeSnapshot(l.now, s)
	case err == nil:
		l.early = body
	}
	return err
}

// Message is link.Handler's.
func (l *line) Message(message []byte) {
	if l.lost == nil && l.closed == nil {
		l.client.takeMessage(l, message)
	}
}

// write sends a packet, with the inputs that wait, unless the window is full.
func (l *line) write(now time.Time) {
	if l.lost != nil {
		return
	}
	c := l.client
	var note uint32
	c.body = c.body[:0]
	if l.viewing {
		c.body, note = c.inputs.Encode(c.body, l.endpoint.Room(now))
	}
	packet := l.endpoint.Write(now, c.packet[:0], c.body, note)
	if packet == nil {
		return
	}
	c.packet = packet
	if err := l.conn.Send(packet); err != nil {
		l.drop(err)
	}
}

// flush sends the packets that are due.
func (l *line) flush(now time.Time) {
	for l.lost == nil && l.endpoint.Due(now) {
		l.write(now)
	}
}

// drop ends the link, and with it the line's goroutine. The first cause stands.
func (l *line) drop(cause error) {
	if l.lost != nil {
		return
	}
	l.lost = cause
	if !l.welcomed {
		close(l.decided)
	}
	l.client.workers.Go(func() { _ = l.conn.Close() }) // It may wait, and its error changes nothing.
}

func (l *line) silence(now time.Time) time.Duration {
	if heard := l.endpoint.LastHeard(); !heard.IsZero() {
		return now.Sub(heard)
	}
	return now.Sub(l.opened)
}

func (l *line) works(now time.Time) bool { return l.lost == nil && l.silence(now) < silenceLimit }
