package udp

import (
	"crypto/rand"
	"crypto/subtle"
	"sync"
	"sync/atomic"
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/prefetch"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/wire"
	"github.com/waystone-engine/waystone/messages"
)

// peer is one link's keys and address, and its transport.Link.
//
// Data goes only to a proven path: the one that the handshake's answer went to, without which the
// client would have no keys, or one that has returned a probe. So a player who forges a source
// address cannot turn their snapshots on somebody else.
type peer struct {
	server  *Server
	id      uint32
	session *wire.Session
	path    atomic.Pointer[Path]
	first   Path // where path points until the client moves
	closed  atomic.Bool
	// onward is what a packet touches beyond the peer. It is set once, before onwardSet.
	onward    prefetch.Footprint
	onwardSet atomic.Bool

	receiving sync.Mutex // guards the rest, and keeps calls of the receiver apart
	applicant *applicant // until the first authentic datagram
	receiver  transport.Receiver
	limit     gate.PacketLimit
	candidate Path
	token     [tokenSize]byte
}

// applicant is what a greeting said, kept until the client has proved the new keys.
type applicant struct {
	ticket keys.Ticket
	hello  *messages.Hello
}

var sealBuffers = sync.Pool{New: func() any { return new(wire.Buffer) }}

func (p *peer) Send(packet []byte) {
	switch {
	case p.closed.Load():
	case len(packet) == 0 || len(packet) > link.MaxPacket:
		p.server.gate.Drop(gate.SendFailed)
	default:
		p.send(*p.path.Load(), wire.Data, packet)
	}
}

func (p *peer) send(path Path, kind wire.Kind, plaintext []byte) {
	buffer := sealBuffers.Get().(*wire.Buffer)
	p.server.sender.send(path, p.session.Seal(buffer, kind, plaintext))
	sealBuffers.Put(buffer)
}

// Footprint is for the connection to fetch ahead of a snapshot.
func (p *peer) Footprint() prefetch.Footprint {
	footprint := p.session.Footprint()
	footprint[len(footprint)-1] = prefetch.Of(p)
	return footprint
}

func (p *peer) Close() { p.forget() }

// forget says whether the link was still open.
func (p *peer) forget() bool {
	if p.closed.Swap(true) {
		return false
	}
	p.server.mu.Lock()
	defer p.server.mu.Unlock()
	delete(p.server.peers, p.id)
	return true
}

// expire forgets the link unless its client has proved the keys, and says whether it did.
func (p *peer) expire() bool {
	p.receiving.Lock()
	defer p.receiving.Unlock()
	return p.applicant != nil && p.forget()
}

func (p *peer) receive(now time.Time, kind wire.Kind, d *Datagram) {
	p.receiving.Lock()
	defer p.receiving.Unlock()
	plaintext, newest, err := p.session.Open(d.Data)
	switch {
	case err != nil:
		p.server.gate.Drop(gate.ReasonFor(err))
	case p.closed.Load():
		p.server.gate.Drop(gate.UnknownLink)
	case p.applicant != nil && !p.accept():
		p.server.gate.Drop(gate.Refused)
	case !p.limit.Allow(now):
		p.server.gate.Drop(gate.PacketRate)
	default:
		if newest && d.Path != *p.path.Load() {
			p.consider(d.Path, kind, plaintext)
		}
		if kind == wire.Data && !p.closed.Load() {
			p.receiver.Packet(plaintext)
		}
	}
}

func (p *peer) accept() bool {
	a := p.applicant
	p.applicant = nil
	if p.receiver = p.server.config.Acceptor.Accept(a.ticket, a.hello, p); p.receiver == nil {
		p.forget()
		return false
	}
	p.onward = p.session.Footprint()
	p.onward[len(p.onward)-1] = prefetch.FootprintOf(p.receiver)[0]
	p.onwardSet.Store(true)
	return true
}

// consider moves the link to path once that has returned its token. Until then each datagram from
// there earns at most one probe, which is no longer than itself.
func (p *peer) consider(path Path, kind wire.Kind, plaintext []byte) {
	if path != p.candidate {
		p.candidate = path
		_, _ = rand.Read(p.token[:]) // never fails
	}
	switch {
	case kind == wire.Probe && subtle.ConstantTimeCompare(plaintext, p.token[:]) == 1:
		p.path.Store(new(path))
		p.candidate = Path{}
	case kind == wire.Data && len(plaintext) >= tokenSize:
		p.send(path, wire.Probe, p.token[:])
	}
}
