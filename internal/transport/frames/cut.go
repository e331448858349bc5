package frames

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"net"
	"net/http"
)

// cutShort renames the end of a connection. The library takes io.EOF for the end of a message, so
// it would hand over the start of a packet as the whole.
func cutShort(n int, err error) (int, error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// Hijacker is the ResponseWriter on which a node accepts a WebSocket.
type Hijacker struct {
	http.ResponseWriter
	// Raw is the connection under the WebSocket, once that is accepted.
	Raw net.Conn
}

func (h *Hijacker) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	h.Raw, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return nodeEnd{h.Raw}, buffers, err
}

type nodeEnd struct{ net.Conn }

func (e nodeEnd) Read(p []byte) (int, error) { return cutShort(e.Conn.Read(p)) }

// Dialer returns the copy of client with which to dial a WebSocket. client may be nil.
func Dialer(client *http.Client) *http.Client {
	dialer := *cmp.Or(client, http.DefaultClient)
	if dialer.Transport == nil {
		dialer.Transport = http.DefaultTransport
	}
	dialer.Transport = upgrader{dialer.Transport}
	return &dialer
}

type upgrader struct{ http.RoundTripper }

func (u upgrader) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := u.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if conn, ok := response.Body.(io.ReadWriteCloser); ok && response.StatusCode == http.StatusSwitchingProtocols {
		response.Body = clientEnd{conn}
	}
	return response, nil
}

type clientEnd struct{ io.ReadWriteCloser }

func (e clientEnd) Read(p []byte) (int, error) { return cutShort(e.ReadWriteCloser.Read(p)) }
