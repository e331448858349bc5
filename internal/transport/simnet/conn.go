package simnet

import (
	"net"
	"net/netip"
	"sync"
)

// Conn is a socket of a Network, with the methods of a *net.UDPConn that the transports use.
type Conn struct {
	network *Network
	remote  netip.AddrPort // unset for a listener

	// The network's lock guards these.
	local       netip.AddrPort
	waiting     []Datagram
	cut, closed bool
	arrived     sync.Cond
}

func newConn(n *Network, remote netip.AddrPort) *Conn {
	c := &Conn{network: n, remote: remote}
	c.arrived.L = &n.mu
	return c
}

// Addr is the socket's address as others see it.
func (c *Conn) Addr() netip.AddrPort {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	return c.local
}

// LocalAddr is Addr as a *net.UDPAddr.
func (c *Conn) LocalAddr() net.Addr { return net.UDPAddrFromAddrPort(c.Addr()) }

// Move gives the socket a new address without its owner noticing, as a NAT can. What is sent to
// the old one is lost.
func (c *Conn) Move() {
	n := c.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if !c.closed {
		delete(n.sockets, c.local)
		n.bind(c, n.newHost())
	}
}

// SetCut makes the socket's flows dead, silently and both ways, or alive again.
func (c *Conn) SetCut(cut bool) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.cut = cut
}

// ReadFromUDPAddrPort waits for a datagram.
func (c *Conn) ReadFromUDPAddrPort(into []byte) (int, netip.AddrPort, error) {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	for len(c.waiting) == 0 && !c.closed {
		c.arrived.Wait()
	}
	if c.closed {
		return 0, netip.AddrPort{}, net.ErrClosed
	}
	d := c.waiting[0]
	c.waiting = c.waiting[1:]
	return copy(into, d.Data), d.From, nil
}

// WriteToUDPAddrPort sends a datagram.
func (c *Conn) WriteToUDPAddrPort(data []byte, to netip.AddrPort) (int, error) {
	c.network.mu.Lock()
	closed := c.closed
	c.network.mu.Unlock()
	if closed {
		return 0, net.ErrClosed
	}
	c.network.send(c, to, data)
	return len(data), nil
}

// Read waits for a datagram from the address that was dialled.
func (c *Conn) Read(into []byte) (int, error) {
	n, _, err := c.ReadFromUDPAddrPort(into)
	return n, err
}

// Write sends a datagram to the address that was dialled.
func (c *Conn) Write(data []byte) (int, error) { return c.WriteToUDPAddrPort(data, c.remote) }

// Close frees the address and interrupts reads.
func (c *Conn) Close() error {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	if !c.closed {
		c.closed, c.waiting = true, nil
		delete(c.network.sockets, c.local)
		c.arrived.Broadcast()
	}
	return nil
}
