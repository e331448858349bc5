// Package simnet owns an in-memory datagram network with seeded faults, for tests on virtual time.
// It has no goroutine of its own, and a timer only for each delayed datagram.
//
// A node serves udp.Portable(listener), and a client gives dial.UDP what Dial returns.
package simnet

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// Faults is what the network does to each datagram, in each direction. The zero value delivers all
// of them at once.
type Faults struct {
	// Loss and Repeat are probabilities.
	Loss, Repeat float64
	// Each datagram takes Delay and up to Jitter more, which reorders some.
	Delay, Jitter time.Duration
	// MTU, unless it is 0, is the longest payload that passes.
	MTU int
}

// Datagram is a payload on its way.
type Datagram struct {
	From, To netip.AddrPort
	Data     []byte
}

// Network is safe for concurrent use. Under synctest, make it inside the bubble.
type Network struct {
	mu      sync.Mutex
	random  *rand.Rand
	faults  Faults
	tap     func(Datagram) bool
	sockets map[netip.AddrPort]*Conn
	clients uint32
}

// New returns a network without faults.
func New(seed uint64) *Network {
	return &Network{random: rand.New(rand.NewPCG(seed, 0)), sockets: map[netip.AddrPort]*Conn{}} //nolint:gosec // faults must repeat
}

// SetFaults applies to datagrams sent from now on.
func (n *Network) SetFaults(faults Faults) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = faults
}

// Tap shows each datagram to tap as it is sent, on the sender's goroutine, and loses those for which
// it returns false. tap may keep the data but not change it. Nil removes it.
func (n *Network) Tap(tap func(Datagram) bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.tap = tap
}

// Listen binds a socket to an address such as "10.0.0.1:7777".
func (n *Network) Listen(address string) (*Conn, error) {
	local, err := parse(address)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.sockets[local] != nil {
		return nil, fmt.Errorf("simulated address %s is already in use", address)
	}
	return n.bind(newConn(n, netip.AddrPort{}), local), nil
}

// Dial returns a socket on a new host that is connected to address. Nothing need listen there.
func (n *Network) Dial(address string) (*Conn, error) {
	remote, err := parse(address)
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.bind(newConn(n, remote), n.newHost()), nil
}

// Inject delivers a datagram at once, past the tap and the faults, from any address.
func (n *Network) Inject(d Datagram) {
	d.Data = slices.Clone(d.Data)
	n.deliver(d)
}

func parse(address string) (netip.AddrPort, error) {
	parsed, err := netip.ParseAddrPort(address)
	if err != nil {
		return parsed, fmt.Errorf("simulated address %q: %w: use ip:port", address, err)
	}
	return parsed, nil
}

func (n *Network) newHost() netip.AddrPort {
	n.clients++
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{100, byte(n.clients >> 16), byte(n.clients >> 8), byte(n.clients)}), 50000)
}

func (n *Network) bind(c *Conn, local netip.AddrPort) *Conn {
	c.local, n.sockets[local] = local, c
	return c
}

func (n *Network) send(from *Conn, to netip.AddrPort, data []byte) {
	n.mu.Lock()
	d := Datagram{From: from.local, To: to, Data: slices.Clone(data)}
	tap, delays := n.tap, n.fate(len(data))
	if from.cut {
		delays = nil
	}
	n.mu.Unlock()
	if tap != nil && !tap(d) {
		return
	}
	for _, delay := range delays {
		if delay == 0 {
			n.deliver(d)
		} else {
			time.AfterFunc(delay, func() { n.deliver(d) })
		}
	}
}

// fate returns the delay of each copy of a datagram that is to arrive.
func (n *Network) fate(size int) []time.Duration {
	f := n.faults
	if f.MTU > 0 && size > f.MTU || n.random.Float64() < f.Loss {
		return nil
	}
	delay := func() time.Duration { return f.Delay + time.Duration(n.random.Float64()*float64(f.Jitter)) }
	if n.random.Float64() < f.Repeat {
		return []time.Duration{delay(), delay()}
	}
	return []time.Duration{delay()}
}

func (n *Network) deliver(d Datagram) {
	n.mu.Lock()
	defer n.mu.Unlock()
	c := n.sockets[d.To]
	if c == nil || c.cut || c.remote.IsValid() && c.remote != d.From || len(c.waiting) >= maxWaiting {
		return
	}
	c.waiting = append(c.waiting, d)
	c.arrived.Signal()
}
