// Package transporttest owns the stand-in for a node that the transports' tests share.
package transporttest

import (
	"bytes"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/messages"
)

// backlog is more links or packets than any test leaves untaken.
const backlog = 2048

// Node is a transport.Acceptor that hands each link to the test.
type Node struct {
	Keys     *keys.Ring
	Stats    *stats.Node
	Accepted chan *Player
	// Refusal is what Admit returns, and TurnAway makes Accept return nil.
	Refusal  atomic.Pointer[messages.Closed]
	TurnAway atomic.Bool
	Rounds   atomic.Int64
}

// NewNode returns a node with a key of its own.
func NewNode(t testing.TB) *Node {
	t.Helper()
	ring, err := keys.Parse([]byte(keys.Generate()))
	if err != nil {
		t.Fatal(err)
	}
	return &Node{Keys: ring, Stats: stats.NewNode(), Accepted: make(chan *Player, backlog)}
}

// Ticket is good for a minute.
func (n *Node) Ticket(character string) ([]byte, [32]byte) {
	return n.Keys.Issue(keys.Ticket{Character: character, Expires: time.Now().Add(time.Minute)})
}

// Admit returns Refusal.
func (n *Node) Admit(keys.Ticket) *messages.Closed { return n.Refusal.Load() }

// Accept puts the link in Accepted.
func (n *Node) Accept(ticket keys.Ticket, hello *messages.Hello, link transport.Link) transport.Receiver {
	if n.TurnAway.Load() {
		return nil
	}
	p := &Player{Link: link, Ticket: ticket, Hello: hello, Packets: make(chan []byte, backlog), Lost: make(chan struct{})}
	n.Accepted <- p
	return p
}

// Drained counts in Rounds.
func (n *Node) Drained() { n.Rounds.Add(1) }

// Dropped is the count for one reason.
func (n *Node) Dropped(reason gate.Reason) int {
	return Count(n.Stats.PacketsDropped.WithLabelValues(string(reason)))
}

// Count is a counter's value.
func Count(counter prometheus.Counter) int { return int(testutil.ToFloat64(counter)) }

// Player is one accepted link, and its transport.Receiver.
type Player struct {
	transport.Link
	Ticket  keys.Ticket
	Hello   *messages.Hello
	Packets chan []byte
	Lost    chan struct{}
}

// Packet puts a copy in Packets.
func (p *Player) Packet(plaintext []byte) { p.Packets <- bytes.Clone(plaintext) }

// Closed closes Lost.
func (p *Player) Closed() { close(p.Lost) }

// Next waits for a value, and fails the test if none comes.
func Next[T any](t testing.TB, values <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-values:
	case <-time.After(20 * time.Second):
		t.Fatalf("no %T came", value)
	}
	return value
}

// Must is for calls that only set a test up.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
