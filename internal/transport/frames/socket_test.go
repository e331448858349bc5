package frames

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/internal/link"
)

// hijackable lets a WebSocket be accepted on a bare connection.
type hijackable struct {
	http.ResponseWriter
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

// receiveAll returns the messages that a node's socket finds in a client's bytes. Virtual time makes
// it fail if the socket hangs or leaves a goroutine behind.
func receiveAll(t *testing.T, stream []byte) (received [][]byte) {
	synctest.Test(t, func(t *testing.T) {
		client, node := net.Pipe()
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, Path, nil)
		request.Header = http.Header{
			"Connection": {"Upgrade"}, "Upgrade": {"websocket"},
			"Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="},
		}
		conn, err := websocket.Accept(&Hijacker{ResponseWriter: hijackable{httptest.NewRecorder(), node}}, request, nil)
		if err != nil {
			t.Fatal(err)
		}
		go func() { _, _ = io.Copy(io.Discard, client) }()
		go func() {
			_, _ = client.Write(stream)
			synctest.Wait() // The node's answer to a ping must not find the pipe closed.
			_ = client.Close()
		}()

		socket := New(conn, node)
		defer socket.Wait()
		for message, err := socket.Receive(); err == nil; message, err = socket.Receive() {
			received = append(received, bytes.Clone(message))
		}
	})
	return received
}

// The first byte of a frame.
const (
	continuation = 0x00
	text         = 0x01
	binary       = 0x02
	closing      = 0x08
	ping         = 0x09
	final        = 0x80
)

// frame is a client's frame, with a mask that changes nothing.
func frame(first byte, payload []byte) []byte {
	length := []byte{0x80 | byte(len(payload))}
	if len(payload) > 125 {
		length = []byte{0x80 | 126, byte(len(payload) >> 8), byte(len(payload))}
	}
	return slices.Concat([]byte{first}, length, make([]byte, 4), payload)
}

var (
	largest = bytes.Repeat([]byte("x"), link.MaxPacket)
	whole   = frame(final|binary, largest)
	split   = slices.Concat(frame(binary, largest[:9]), frame(final|ping, nil), frame(final|continuation, largest[9:]))

	// endings each end a socket without giving a message.
	endings = map[string][]byte{
		"text":                 frame(final|text, []byte("hello")),
		"a close":              frame(final|closing, []byte{3, 232}),
		"a byte too many":      slices.Concat(frame(binary, largest), frame(final|continuation, []byte("x"))),
		"an endless frame":     slices.Concat([]byte{final | binary, 0x80 | 127, 0x7f}, largest, largest),
		"a stray continuation": frame(final|continuation, []byte("x")),
		"an unmasked frame":    {final | binary, 1, 'x'},
	}
)

func TestOnlyWholeBinaryMessagesAreReceived(t *testing.T) {
	streams := map[string][]byte{"a frame cut short": whole[:100], "only a header": whole[:8], "no last fragment": frame(binary, largest[:9])}
	for name, ending := range endings {
		streams[name] = slices.Concat(ending, whole)
	}
	for name, stream := range streams {
		got := receiveAll(t, slices.Concat(whole, split, stream))
		if !slices.EqualFunc(got, [][]byte{largest, largest}, bytes.Equal) {
			t.Errorf("%s: got %d messages, want the 2 before it", name, len(got))
		}
	}
}

func TestAClientDropsAMessageThatWasCutShort(t *testing.T) {
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hijacker := &Hijacker{ResponseWriter: w}
		if conn, err := websocket.Accept(hijacker, r, nil); err == nil {
			_, _ = hijacker.Raw.Write([]byte{final | binary, 1, 'a', binary, 1, 'b'})
			_ = conn.CloseNow()
		}
	}))
	defer node.Close()
	conn, _, err := websocket.Dial(t.Context(), node.URL, &websocket.DialOptions{HTTPClient: Dialer(node.Client())}) //nolint:bodyclose // the library does
	if err != nil {
		t.Fatal(err)
	}
	socket := New(conn, nil)
	defer socket.Wait()
	defer socket.Abort()
	if message, err := socket.Receive(); string(message) != "a" {
		t.Fatalf("got %q, %v, want the whole message", message, err)
	}
	if message, err := socket.Receive(); err == nil {
		t.Errorf("got %q, which has no last fragment", message)
	}
}

func FuzzReceive(f *testing.F) {
	f.Add(slices.Concat(whole, split))
	for _, ending := range endings {
		f.Add(ending)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		total := 0
		for _, message := range receiveAll(t, stream) {
			if total += len(message); len(message) > link.MaxPacket || total > len(stream) {
				t.Fatalf("a message has %d bytes, and all have %d, from a stream of %d", len(message), total, len(stream))
			}
		}
	})
}
