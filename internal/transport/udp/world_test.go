package udp

import (
	"context"
	"crypto/rand"
	"net/netip"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

var (
	nodeAddress = netip.MustParseAddrPort("10.0.0.1:7777")
	elsewhere   = netip.MustParseAddrPort("10.9.9.9:9")
)

// world is a node on a simulated network, with a record of all that was sent.
type world struct {
	*tt.Node
	t       *testing.T
	network *simnet.Network
	server  *Server

	mu   sync.Mutex
	sent []simnet.Datagram
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{Node: tt.NewNode(t), t: t, network: simnet.New(1)}
		w.network.Tap(func(d simnet.Datagram) bool {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.sent = append(w.sent, d)
			return true
		})
		w.start()
		test(t, w)
	})
}

func (w *world) start() {
	w.server = Serve(Portable(tt.Must(w.network.Listen(nodeAddress.String()))), Config{Keys: w.Keys, Acceptor: w.Node, Stats: w.Stats})
	w.t.Cleanup(w.server.Close)
}

// sentTo lets everything settle, and returns what has been sent to an address.
func (w *world) sentTo(to netip.AddrPort) (datagrams [][]byte) {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.sent {
		if d.To == to {
			datagrams = append(datagrams, d.Data)
		}
	}
	return datagrams
}

func (w *world) inject(from netip.AddrPort, datagram []byte) {
	w.network.Inject(simnet.Datagram{From: from, To: nodeAddress, Data: datagram})
	synctest.Wait()
}

func (w *world) wantDropped(reason gate.Reason, want int) {
	w.t.Helper()
	synctest.Wait()
	if got := w.Dropped(reason); got != want {
		w.t.Errorf("%d dropped as %s, want %d", got, reason, want)
	}
}

func (w *world) greeting(character string) []byte {
	ticket, secret := w.Ticket(character)
	return greeting(ticket, secret)
}

func greeting(ticket []byte, secret [32]byte) []byte {
	_, datagram, err := wire.Greet(ticket, secret, &messages.Hello{}, rand.Reader)
	return tt.Must(datagram, err)
}

// client is a link with both of its ends.
type client struct {
	dial.Conn
	socket  *simnet.Conn
	packets chan []byte
	player  *tt.Player
}

func (w *world) dial(ticket []byte, secret [32]byte) (*client, error) {
	socket := tt.Must(w.network.Dial(nodeAddress.String()))
	c, err := connect(w.t, socket, ticket, secret)
	if err == nil {
		c.socket = socket
	}
	return c, err
}

func (w *world) join(character string) *client {
	c := tt.Must(w.dial(w.Ticket(character)))
	c.prove(w.t, w.Node)
	return c
}

func connect(t *testing.T, socket dial.PacketConn, ticket []byte, secret [32]byte) (*client, error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	conn, err := dial.UDP(ctx, socket, ticket, secret, &messages.Hello{Link: 3})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = conn.Close() })
	c := &client{Conn: conn, packets: make(chan []byte, 1024)}
	go func() {
		for packet, err := conn.Receive(); err == nil; packet, err = conn.Receive() {
			c.packets <- append([]byte(nil), packet...)
		}
	}()
	return c, nil
}

func (c *client) prove(t *testing.T, node *tt.Node) {
	t.Helper()
	c.say("first")
	c.player = tt.Next(t, node.Accepted)
	tt.Next(t, c.player.Packets)
}

func (c *client) say(text string) { _ = c.Send([]byte(text)) }

// wantPlay checks that a packet passes each way, and that nothing came before it.
func (c *client) wantPlay(t *testing.T) {
	t.Helper()
	c.say("input")
	up := tt.Next(t, c.player.Packets)
	c.player.Send([]byte("snapshot"))
	if down := tt.Next(t, c.packets); string(up) != "input" || string(down) != "snapshot" {
		t.Errorf("%q went up and %q came down", up, down)
	}
}
