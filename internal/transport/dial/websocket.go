package dial

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/internal/transport/frames"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// WebSocket connects to the node with this base URL, such as https://play.example.com. ctx bounds
// only the handshake, and client may be nil. A node's refusal is a *RefusedError or a *VersionError.
func WebSocket(ctx context.Context, client *http.Client, baseURL string, ticket []byte, secret [32]byte, hello *messages.Hello) (Conn, error) {
	opening, err := wire.Opening{Ticket: ticket, Secret: secret, Hello: hello}.Marshal()
	if err != nil {
		return nil, err
	}
	url := strings.TrimRight(baseURL, "/") + frames.Path
	var raw net.Conn
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) { raw = info.Conn }})
	conn, _, err := websocket.Dial(traced, url, &websocket.DialOptions{HTTPClient: frames.Dialer(client)}) //nolint:bodyclose // the library does
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", url, err)
	}
	c := wsConn{frames.New(conn, raw)}
	if err := c.shakeHands(ctx, opening); err != nil {
		c.socket.Abort()
		c.socket.Wait()
		return nil, err
	}
	return c, nil
}

type wsConn struct{ socket *frames.Socket }

func (c wsConn) shakeHands(ctx context.Context, opening []byte) error {
	stop := context.AfterFunc(ctx, c.socket.Abort)
	c.socket.Send(opening)
	message, err := c.Receive()
	if !stop() {
		return fmt.Errorf("the node did not answer over WebSocket: %w", ctx.Err())
	}
	if err != nil {
		return err
	}
	answer, err := wire.ParseAnswer(message)
	if err != nil {
		return fmt.Errorf("reading the node's answer: %w", err)
	}
	return failure(answer)
}

func (c wsConn) Send(packet []byte) error {
	if err := checkSize(packet); err != nil {
		return err
	}
	if c.socket.Closing() {
		return net.ErrClosed
	}
	c.socket.Send(packet)
	return nil
}

func (c wsConn) Receive() ([]byte, error) {
	packet, err := c.socket.Receive()
	if err != nil {
		return nil, fmt.Errorf("receiving from the node: %w", err)
	}
	return packet, nil
}

func (c wsConn) Close() error {
	c.socket.Close(websocket.StatusNormalClosure, "")
	defer time.AfterFunc(closeWithin, c.socket.Abort).Stop()
	c.socket.Wait()
	return nil
}
