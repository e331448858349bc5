// Package frames owns how packets travel over a WebSocket, for both ends: one binary message each,
// from a bounded queue, so that a sender never waits for its peer.
package frames

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/internal/link"
)

// Path is where a node takes WebSockets.
const Path = "/v1/connect"

// Receive closes the socket with one of these as the reason.
var (
	ErrText     = errors.New("text messages are not allowed: send binary ones")
	ErrTooLarge = fmt.Errorf("a message may have at most %d bytes", link.MaxPacket)
)

type outgoing struct {
	length int
	data   [link.MaxPacket]byte
}

var buffers = sync.Pool{New: func() any { return new(outgoing) }}

// Socket is an open WebSocket and the goroutine that writes to it. Only Receive is for one goroutine
// at a time.
type Socket struct {
	conn     *websocket.Conn
	raw      net.Conn
	queue    chan *outgoing
	incoming [link.MaxPacket + 1]byte

	once     sync.Once
	status   websocket.StatusCode
	reason   string
	deadline *time.Timer
	closing  chan struct{}
	closed   chan struct{}
}

// New takes over a conn that came through Hijacker or Dialer. raw is the connection under it, if that
// is known: the library cannot be made to give up on a closing handshake that the peer stalls.
func New(conn *websocket.Conn, raw net.Conn) *Socket {
	if secure, ok := raw.(*tls.Conn); ok {
		raw = secure.NetConn() // closing TLS writes, and so can wait
	}
	s := &Socket{
		conn: conn, raw: raw, queue: make(chan *outgoing, maxQueued),
		closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go s.write()
	return s
}

// Send queues a copy of packet, and says whether there was room.
func (s *Socket) Send(packet []byte) bool {
	if len(packet) > link.MaxPacket {
		return false
	}
	out := buffers.Get().(*outgoing)
	out.length = copy(out.data[:], packet)
	select {
	case s.queue <- out:
		return true
	default:
		buffers.Put(out)
		return false
	}
}

// Receive waits for a message, which is valid until the next call. After an error the socket is closing.
func (s *Socket) Receive() ([]byte, error) {
	message, err := s.read()
	switch {
	case err == nil:
	case errors.Is(err, ErrText):
		s.Close(websocket.StatusUnsupportedData, err.Error())
	case errors.Is(err, ErrTooLarge):
		s.Close(websocket.StatusMessageTooBig, err.Error())
	default:
		s.Abort()
	}
	return message, err
}

func (s *Socket) read() ([]byte, error) {
	// A context that can end would cost an allocation for each message.
	kind, message, err := s.conn.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	if kind != websocket.MessageBinary {
		return nil, ErrText
	}
	for length := 0; length < len(s.incoming); {
		n, err := message.Read(s.incoming[length:])
		length += n
		if err == io.EOF && length <= link.MaxPacket {
			return s.incoming[:length], nil
		}
		if err != nil && length <= link.MaxPacket {
			return nil, err
		}
	}
	return nil, ErrTooLarge
}

// Close sends what is queued and then a close frame, without waiting. The first reason counts.
func (s *Socket) Close(status websocket.StatusCode, reason string) {
	s.once.Do(func() {
		s.status, s.reason, s.deadline = status, reason, time.AfterFunc(closeWithin, s.abort)
		close(s.closing)
	})
}

// Abort drops the connection at once.
func (s *Socket) Abort() {
	s.abort()
	s.Close(websocket.StatusGoingAway, "")
}

func (s *Socket) abort() {
	if s.raw != nil {
		_ = s.raw.Close()
	} else {
		_ = s.conn.CloseNow()
	}
}

// Closing says whether Close or Abort has been called.
func (s *Socket) Closing() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

// Wait returns once the socket is closed and its goroutine has ended.
func (s *Socket) Wait() { <-s.closed }

func (s *Socket) write() {
	defer close(s.closed)
	for {
		select {
		case out := <-s.queue:
			s.writeOne(out)
		case <-s.closing:
			for range len(s.queue) {
				s.writeOne(<-s.queue)
			}
			_ = s.conn.Close(s.status, s.reason)
			s.deadline.Stop()
			s.abort()
			return
		}
	}
}

// writeOne leaves a broken connection for Receive to find, which may have messages to read first.
func (s *Socket) writeOne(out *outgoing) {
	_ = s.conn.Write(context.Background(), websocket.MessageBinary, out.data[:out.length])
	buffers.Put(out)
}
