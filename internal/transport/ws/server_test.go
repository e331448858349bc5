package ws

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/internal/transport/frames"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// pipes is a listener whose connections have no buffer, so a reader that stops is at once a slow one.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (p pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	p <- far
	return near, nil
}

type world struct {
	*tt.Node
	t      *testing.T
	server *Server
	client *http.Client
	url    string
}

func newWorld(t *testing.T) *world {
	t.Helper()
	node := tt.NewNode(t)
	server := Handler(Config{Keys: node.Keys, Acceptor: node, Stats: node.Stats, Origins: []string{"*.friend.test"}})
	t.Cleanup(server.Close)
	return &world{Node: node, t: t, server: server, url: "http://node.test"}
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w, listener, mux := newWorld(t), make(pipes), http.NewServeMux()
		mux.Handle(Pattern, w.server)
		web := &http.Server{Handler: mux, ReadTimeout: 10 * time.Second, WriteTimeout: 10 * time.Second}
		go func() { _ = web.Serve(listener) }()
		t.Cleanup(func() { _ = web.Close() })
		w.client = &http.Client{Transport: &http.Transport{DialContext: listener.dial}}
		test(t, w)
	})
}

func (w *world) dial() (dial.Conn, error) {
	ticket, secret := w.Ticket("ada")
	conn, err := dial.WebSocket(w.t.Context(), w.client, w.url, ticket, secret, &messages.Hello{Link: 3})
	if err == nil {
		w.t.Cleanup(func() { _ = conn.Close() })
	}
	return conn, err
}

func (w *world) join() (dial.Conn, *tt.Player) { return tt.Must(w.dial()), tt.Next(w.t, w.Accepted) }

func (w *world) upgrade(header http.Header) (*websocket.Conn, error) {
	conn, _, err := websocket.Dial(w.t.Context(), w.url+frames.Path, &websocket.DialOptions{HTTPClient: w.client, HTTPHeader: header}) //nolint:bodyclose // the library does
	if err == nil {
		w.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, err
}

// open sends a first message on a socket that the test drives itself.
func (w *world) open(message []byte) *websocket.Conn {
	conn := tt.Must(w.upgrade(nil))
	tt.Must(0, conn.Write(w.t.Context(), websocket.MessageBinary, message))
	return conn
}

func opening(ticket []byte, secret [32]byte) []byte {
	return tt.Must(wire.Opening{Ticket: ticket, Secret: secret}.Marshal())
}

func (w *world) joinRaw() (*websocket.Conn, *tt.Player) {
	conn := w.open(opening(w.Ticket("mallory")))
	_, _, err := conn.Read(w.t.Context())
	return tt.Must(conn, err), tt.Next(w.t, w.Accepted)
}

func (w *world) wantClosed(conn *websocket.Conn, status websocket.StatusCode, reason gate.Reason) {
	w.t.Helper()
	_, _, err := conn.Read(w.t.Context())
	synctest.Wait() // The socket may close before the cause is counted.
	if closed, ok := errors.AsType[websocket.CloseError](err); !ok || closed.Code != status || closed.Reason == "" || w.Dropped(reason) != 1 {
		w.t.Errorf("got %v and %d counted as %s, want %v with a reason and 1", err, w.Dropped(reason), reason, status)
	}
}

func wantPlay(t *testing.T, conn dial.Conn, player *tt.Player) {
	t.Helper()
	packet := bytes.Repeat([]byte("x"), link.MaxPacket)
	tt.Must(0, conn.Send(packet))
	player.Send(tt.Next(t, player.Packets))
	if got, err := conn.Receive(); !bytes.Equal(got, packet) {
		t.Errorf("%d bytes came back: %v", len(got), err)
	}
}

func TestPacketsPassOverTLS(t *testing.T) {
	w := newWorld(t)
	web := httptest.NewTLSServer(w.server)
	defer web.Close()
	w.url, w.client = web.URL, web.Client()
	conn, player := w.join()
	wantPlay(t, conn, player)
	if player.Ticket.Character != "ada" || player.Hello.GetLink() != 3 {
		t.Errorf("accepted %q with %v", player.Ticket.Character, player.Hello)
	}
	_ = conn.Close()
	tt.Next(t, player.Lost)
}

func TestALinkOutlivesTheHTTPTimeoutsAndIsCounted(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		conn, player := w.join()
		time.Sleep(time.Minute)
		wantPlay(t, conn, player)
		time.Sleep(10 * time.Millisecond)
		if w.Rounds.Load() != 1 || tt.Count(w.Stats.BytesOut) != 1+link.MaxPacket || tt.Count(w.Stats.BytesIn) <= link.MaxPacket {
			t.Errorf("%d rounds, %d bytes out and %d in", w.Rounds.Load(), tt.Count(w.Stats.BytesOut), tt.Count(w.Stats.BytesIn))
		}
	})
}

func TestClosingALinkSendsWhatWasQueued(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		conn, player := w.join()
		for range 10 {
			player.Send([]byte("goodbye"))
		}
		player.Close()
		for range 10 {
			tt.Must(conn.Receive())
		}
		if _, err := conn.Receive(); websocket.CloseStatus(err) != websocket.StatusNormalClosure || conn.Send([]byte("x")) == nil {
			t.Errorf("got %v, want a normal closure after which nothing can be sent", err)
		}
		w.server.Close()
		select {
		case <-player.Lost:
			t.Error("the link's owner was told of its own Close")
		default:
		}
	})
}

func TestABadFirstMessageClosesWithAReason(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ticket, _ := w.Ticket("ada")
		for reason, message := range map[gate.Reason][]byte{
			gate.Malformed:        {0, 1, 0xff, 0xff},
			gate.Forged:           opening(ticket, [32]byte{}),
			gate.TicketUnknownKey: opening(tt.NewNode(t).Ticket("ada")),
			gate.TicketExpired:    opening(w.Keys.Issue(keys.Ticket{Character: "ada", Expires: time.Now().Add(-time.Second)})),
		} {
			w.wantClosed(w.open(message), websocket.StatusPolicyViolation, reason)
		}
		began := time.Now()
		w.wantClosed(tt.Must(w.upgrade(nil)), websocket.StatusPolicyViolation, gate.HandshakeTimeout)
		if waited := time.Since(began); waited != openWithin || len(w.Accepted) > 0 {
			t.Errorf("silence was borne for %v, and %d links were made", waited, len(w.Accepted))
		}
	})
}

func TestTheAnswerCarriesARefusalOrTheVersion(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		conn := w.open([]byte{0, link.ProtocolVersion + 1})
		if _, got, err := conn.Read(t.Context()); !bytes.Equal(got, []byte{2, 0, link.ProtocolVersion}) {
			t.Errorf("another version got %x, %v", got, err)
		}
		w.wantClosed(conn, websocket.StatusPolicyViolation, gate.Version)

		w.Refusal.Store(&messages.Closed{Reason: "draining"})
		_, err := w.dial()
		if refused, ok := errors.AsType[*dial.RefusedError](err); !ok || refused.Closed.GetReason() != "draining" || len(w.Accepted) > 0 {
			t.Errorf("got %v", err)
		}
	})
}

func TestATextOrOversizedMessageClosesOnlyItsSocket(t *testing.T) {
	for status, c := range map[websocket.StatusCode]struct {
		kind websocket.MessageType
		size int
	}{
		websocket.StatusUnsupportedData: {websocket.MessageText, 5},
		websocket.StatusMessageTooBig:   {websocket.MessageBinary, link.MaxPacket + 1},
	} {
		inWorld(t, func(t *testing.T, w *world) {
			other, otherPlayer := w.join()
			conn, player := w.joinRaw()
			tt.Must(0, conn.Write(t.Context(), c.kind, bytes.Repeat([]byte("x"), c.size)))
			w.wantClosed(conn, status, gate.Malformed)
			if tt.Next(t, player.Lost); len(player.Packets) > 0 {
				t.Error("the message was taken")
			}
			wantPlay(t, other, otherPlayer)
		})
	}
}

func TestASlowReaderLosesPacketsAndHoldsUpNobody(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		_, player := w.joinRaw()
		began := time.Now()
		for range 1000 {
			player.Send([]byte("snapshot"))
		}
		if kept := 1000 - w.Dropped(gate.SlowReader); kept < 32 || kept > 33 {
			t.Errorf("%d packets were kept, want a queue of 32", kept)
		}
		w.server.Close()
		if tt.Next(t, player.Lost); time.Since(began) > 2*time.Second {
			t.Errorf("stopping took %v", time.Since(began))
		}
	})
}

func TestAFloodIsDroppedAndSlowed(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		conn, player := w.joinRaw()
		began := time.Now()
		for range 1500 {
			tt.Must(0, conn.Write(t.Context(), websocket.MessageBinary, []byte("flood")))
		}
		synctest.Wait()
		if allowed := 513 + int(500*time.Since(began).Seconds()); len(player.Packets) > allowed || w.Dropped(gate.PacketRate) == 0 {
			t.Errorf("%d were taken, want at most %d", len(player.Packets), allowed)
		}
	})
}

func TestOnlyKnownOriginsMayConnect(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for origin, allowed := range map[string]bool{
			"": true, "http://node.test": true, "https://play.friend.test": true,
			"https://stranger.test": false, "http://node.test.stranger.test": false, "null": false,
		} {
			if _, err := w.upgrade(http.Header{"Origin": {origin}}); (err == nil) != allowed {
				t.Errorf("origin %q: %v", origin, err)
			}
		}
		if got := w.Dropped(gate.BadUpgrade); got != 3 {
			t.Errorf("%d were counted, want 3", got)
		}
	})
}

func TestRequestsAreLimitedBeforeTheUpgrade(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		status := func(from string) int {
			request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, frames.Path, nil), httptest.NewRecorder()
			request.RemoteAddr = from
			w.server.ServeHTTP(response, request)
			return response.Code
		}
		for range 2000 {
			status("192.0.2.1:1")
		}
		if same, other := status("192.0.2.1:2"), status("192.0.2.2:1"); same != http.StatusTooManyRequests || other != http.StatusUpgradeRequired {
			t.Errorf("the flooding address got %d and another %d", same, other)
		}
		w.server.opening.Add(maxOpening)
		if got := status("192.0.2.2:1"); got != http.StatusServiceUnavailable || w.Dropped(gate.HandshakeRate) != 1 {
			t.Errorf("a full node answers %d, and counts %d over the rate", got, w.Dropped(gate.HandshakeRate))
		}
	})
}

func TestClosingDoesNotWaitLongForADeadNode(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		conn, player := w.join()
		for range cap(player.Packets) + 1 { // the last one leaves the node's reader stuck
			tt.Must(0, conn.Send([]byte("input")))
			time.Sleep(10 * time.Millisecond)
		}
		began := time.Now()
		if _ = conn.Close(); time.Since(began) > 100*time.Millisecond {
			t.Errorf("closing took %v", time.Since(began))
		}
		tt.Next(t, player.Packets)
	})
}
