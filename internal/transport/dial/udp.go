package dial

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// UDP shakes hands over socket until the node answers or ctx ends. It takes socket over, and closes
// it if it fails. A node's refusal is a *RefusedError or a *VersionError; a bad ticket gets no answer.
//
// The node takes the link when the first packet arrives, so send one at once.
func UDP(ctx context.Context, socket PacketConn, ticket []byte, secret [32]byte, hello *messages.Hello) (Conn, error) {
	c := &udpConn{socket: socket}
	if err := c.shakeHands(ctx, ticket, secret, hello); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return c, nil
}

type udpConn struct {
	socket   PacketConn
	session  *wire.Session
	incoming [wire.MaxDatagram + 1]byte

	sending  sync.Mutex
	outgoing wire.Buffer
}

func (c *udpConn) shakeHands(ctx context.Context, ticket []byte, secret [32]byte, hello *messages.Hello) error {
	greeter, greeting, err := wire.Greet(ticket, secret, hello, rand.Reader)
	if err != nil {
		return err
	}
	answered := make(chan error, 1)
	go func() { answered <- c.awaitAnswer(greeter, greeting) }()
	abandon := func(cause error) error {
		_ = c.socket.Close()
		<-answered
		return cause
	}

	repeat := time.NewTicker(greetEvery)
	defer repeat.Stop()
	for {
		if _, err := c.socket.Write(greeting); err != nil {
			return abandon(fmt.Errorf("greeting the node over UDP: %w", err))
		}
		select {
		case err := <-answered:
			return err
		case <-ctx.Done():
			return abandon(fmt.Errorf("the node did not answer over UDP (is its port reachable, and the ticket fresh?): %w", ctx.Err()))
		case <-repeat.C:
		}
	}
}

func (c *udpConn) awaitAnswer(greeter *wire.Greeter, greeting []byte) error {
	for {
		datagram, err := c.read()
		if err != nil {
			return err
		}
		if answer, session, err := greeter.Read(greeting, datagram); err == nil {
			c.session = session
			return failure(answer)
		}
	}
}

func (c *udpConn) read() ([]byte, error) {
	n, err := c.socket.Read(c.incoming[:])
	// Windows reports a datagram that was cut short as an error. It is too long to be the node's.
	if err != nil && n < len(c.incoming) {
		return nil, fmt.Errorf("receiving from the node: %w", err)
	}
	return c.incoming[:n], nil
}

func (c *udpConn) Receive() ([]byte, error) {
	for {
		datagram, err := c.read()
		if err != nil {
			return nil, err
		}
		plaintext, _, err := c.session.Open(datagram)
		if err != nil {
			continue
		}
		if kind, _, _ := wire.Sealed(datagram); kind == wire.Data {
			return plaintext, nil
		}
		_ = c.send(wire.Probe, plaintext) // the node asks again
	}
}

func (c *udpConn) Send(packet []byte) error {
	if err := checkSize(packet); err != nil {
		return err
	}
	return c.send(wire.Data, packet)
}

func (c *udpConn) send(kind wire.Kind, plaintext []byte) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	if _, err := c.socket.Write(c.session.Seal(&c.outgoing, kind, plaintext)); err != nil {
		return fmt.Errorf("sending to the node: %w", err)
	}
	return nil
}

func (c *udpConn) Close() error { return c.socket.Close() }
