package udp

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// Path is the two ends of a flow.
type Path struct {
	Remote netip.AddrPort
	// Local is the address that the client dialled, which replies must come from. It is unset where
	// the socket leaves that to the system.
	Local netip.Addr
}

// Datagram is one UDP payload and its path.
type Datagram struct {
	Path Path
	Data []byte
}

// Socket is a datagram socket that works in batches.
type Socket interface {
	// Wait returns when it is time to Read, or false once the socket is closed. One goroutine calls it.
	Wait() bool
	// Read fills batch with what has arrived, without waiting, and says how many that is. Each Data
	// is filled up to its capacity. Other goroutines call it only after it has filled a whole batch.
	Read(batch []Datagram) int
	// Write sends what it can without waiting, and says how much that was. Any goroutine may call it.
	Write(batch []Datagram) (datagrams, bytes int)
	// Addr is the address that the socket is bound to.
	Addr() netip.AddrPort
	// Close interrupts Wait.
	Close() error
}

// Listen binds the fastest socket that this system has. An empty host or [::] takes both IPv4 and IPv6.
func Listen(address string) (Socket, error) {
	conn, err := bind(address)
	if err != nil {
		return nil, err
	}
	socket, err := fastest(conn)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on UDP %s: %w", address, err)
	}
	return socket, nil
}

func bind(address string) (*net.UDPConn, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on UDP %q: %w: use host:port", address, err)
	}
	network := "udp"
	if local.IP.To4() != nil {
		network = "udp4" // or 0.0.0.0 would take IPv6 too
	}
	conn, err := net.ListenUDP(network, local)
	const windowsAddressInUse = syscall.Errno(10048)
	if errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddressInUse) {
		return nil, fmt.Errorf("cannot listen on UDP %s: address already in use: stop the program that has it, or choose another port", address)
	}
	if err != nil {
		if cause, ok := errors.AsType[*os.SyscallError](err); ok {
			err = cause.Err
		}
		return nil, fmt.Errorf("cannot listen on UDP %s: %w", address, err)
	}
	// Smaller buffers work too; they only lose more of a burst.
	_ = conn.SetReadBuffer(socketBuffer)
	_ = conn.SetWriteBuffer(socketBuffer)
	return conn, nil
}

// PacketConn is the part of *net.UDPConn that Portable needs. Its LocalAddr is a *net.UDPAddr.
type PacketConn interface {
	ReadFromUDPAddrPort([]byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort([]byte, netip.AddrPort) (int, error)
	LocalAddr() net.Addr
	Close() error
}

// Portable makes a Socket that takes one datagram at a time and has no timer.
func Portable(conn PacketConn) Socket { return &portable{conn: conn} }

type portable struct {
	conn    PacketConn
	waiting Datagram
	buffer  [readSize]byte
}

func (p *portable) Wait() bool {
	for {
		n, from, err := p.conn.ReadFromUDPAddrPort(p.buffer[:])
		switch {
		case err == nil || n > 0: // Windows reports a datagram that was cut short as an error
			p.waiting = Datagram{Path: Path{Remote: unmapped(from)}, Data: p.buffer[:n]}
			return true
		case errors.Is(err, net.ErrClosed):
			return false
		}
		time.Sleep(retryAfter)
	}
}

func (p *portable) Read(batch []Datagram) int {
	if p.waiting.Data == nil {
		return 0
	}
	into := batch[0].Data[:cap(batch[0].Data)]
	batch[0] = Datagram{Path: p.waiting.Path, Data: into[:copy(into, p.waiting.Data)]}
	p.waiting.Data = nil
	return 1
}

func (p *portable) Write(batch []Datagram) (datagrams, bytes int) {
	for _, d := range batch {
		if n, err := p.conn.WriteToUDPAddrPort(d.Data, d.Path.Remote); err == nil {
			datagrams, bytes = datagrams+1, bytes+n
		}
	}
	return datagrams, bytes
}

func (p *portable) Addr() netip.AddrPort { return boundTo(p.conn) }

func (p *portable) Close() error { return p.conn.Close() }

func boundTo(conn PacketConn) netip.AddrPort {
	local, _ := conn.LocalAddr().(*net.UDPAddr)
	return unmapped(local.AddrPort())
}

func unmapped(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}
