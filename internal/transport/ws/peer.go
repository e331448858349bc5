package ws

import (
	"context"
	"crypto/subtle"
	"errors"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/internal/transport/frames"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// peer is one client's socket, and its transport.Link.
type peer struct {
	server *Server
	socket *frames.Socket
	closed atomic.Bool // by the link's owner, or by telling it
}

func (p *peer) Send(packet []byte) {
	switch {
	case p.socket.Closing():
	case len(packet) == 0 || len(packet) > link.MaxPacket:
		p.server.gate.Drop(gate.SendFailed)
	case p.socket.Send(packet):
		p.server.gate.BytesOut.Add(float64(len(packet)))
	default:
		p.server.gate.Drop(gate.SlowReader)
	}
}

func (p *peer) Close() {
	p.closed.Store(true)
	p.socket.Close(websocket.StatusNormalClosure, "the link is over")
}

func (p *peer) serve() {
	stop := context.AfterFunc(p.server.life, func() { p.socket.Close(websocket.StatusGoingAway, "the node is stopping") })
	defer stop()
	defer p.socket.Wait()

	receiver := p.open()
	p.server.opening.Add(-1)
	if receiver == nil {
		return
	}
	p.relay(receiver)
	if !p.closed.Swap(true) {
		receiver.Closed()
	}
}

func (p *peer) receive() ([]byte, bool) {
	message, err := p.socket.Receive()
	if errors.Is(err, frames.ErrText) || errors.Is(err, frames.ErrTooLarge) {
		p.server.gate.Drop(gate.Malformed)
	}
	p.server.gate.BytesIn.Add(float64(len(message)))
	return message, err == nil && !p.socket.Closing()
}

// open answers the first message. If it returns nil, the socket is closing.
func (p *peer) open() transport.Receiver {
	late := time.AfterFunc(openWithin, func() { p.turnAway(gate.HandshakeTimeout, "the first message did not come in time") })
	message, ok := p.receive()
	if !late.Stop() || !ok {
		return nil
	}
	opening, err := wire.ParseOpening(message)
	if errors.Is(err, wire.ErrVersion) {
		p.Send(wire.Answer{OtherVersion: link.ProtocolVersion}.Marshal())
	}
	if err != nil {
		p.turnAway(gate.ReasonFor(err), err.Error())
		return nil
	}
	ticket, err := p.server.config.Keys.Open(opening.Ticket, time.Now())
	if err != nil {
		p.turnAway(gate.ReasonFor(err), err.Error())
		return nil
	}
	if subtle.ConstantTimeCompare(opening.Secret[:], ticket.Secret[:]) != 1 {
		p.turnAway(gate.Forged, "the secret is not the ticket's: send both as the login returned them")
		return nil
	}

	acceptor := p.server.config.Acceptor
	refusal := acceptor.Admit(ticket)
	p.Send(wire.Answer{Refused: refusal}.Marshal())
	if refusal == nil {
		if receiver := acceptor.Accept(ticket, opening.Hello, p); receiver != nil {
			return receiver
		}
	}
	p.turnAway(gate.Refused, "the node refused the link")
	return nil
}

func (p *peer) turnAway(reason gate.Reason, text string) {
	p.server.gate.Drop(reason)
	p.socket.Close(websocket.StatusPolicyViolation, text)
}

func (p *peer) relay(receiver transport.Receiver) {
	var limit gate.PacketLimit
	for {
		packet, ok := p.receive()
		if !ok {
			return
		}
		if !limit.Allow(time.Now()) {
			p.server.gate.Drop(gate.PacketRate)
			time.Sleep(floodPause)
			continue
		}
		receiver.Packet(packet)
		p.server.rounds.request()
	}
}
