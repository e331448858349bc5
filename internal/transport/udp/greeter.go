package udp

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"time"

	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// greeter answers greetings on a goroutine of its own, so that key exchanges never delay a packet
// and never take more than one core.
type greeter struct {
	server *Server
	recent *handshakes
}

func newGreeter(s *Server) *greeter { return &greeter{server: s, recent: newHandshakes()} }

func (g *greeter) run() {
	expiry := time.NewTimer(handshakeLife)
	defer expiry.Stop()
	for {
		select {
		case <-g.server.done:
			return
		case d := <-g.server.greetings:
			g.answer(time.Now(), d)
		case <-expiry.C:
		}
		if wait, ok := g.expire(time.Now()); ok {
			expiry.Reset(wait)
		}
	}
}

// expire returns how long the oldest handshake that remains has to live.
func (g *greeter) expire(now time.Time) (wait time.Duration, ok bool) {
	for g.recent.len() > 0 {
		h := g.recent.oldest()
		if wait := h.expires.Sub(now); wait > 0 && g.recent.len() <= maxHandshakes {
			return wait, true
		}
		if p := g.server.peer(h.id); p != nil && p.expire() {
			g.server.gate.Drop(gate.HandshakeTimeout)
		}
		g.recent.dropOldest()
	}
	return 0, false
}

func (g *greeter) answer(now time.Time, d Datagram) {
	key := handshakeKey{greeting: sha256.Sum256(d.Data), path: d.Path}
	answer, repeat := g.recent.answers[key]
	if !repeat {
		var reason gate.Reason
		if answer, reason = g.shakeHands(now, key, d.Data); reason != "" {
			g.server.gate.Drop(reason)
			g.server.config.Logger.Trace("turned a handshake away", "from", d.Path.Remote, "reason", reason)
		}
	}
	if answer != nil {
		g.server.sender.send(d.Path, answer)
	}
}

// shakeHands checks the cheapest things first. A refusal may have both an answer and a reason.
func (g *greeter) shakeHands(now time.Time, key handshakeKey, datagram []byte) ([]byte, gate.Reason) {
	greeting, err := wire.ParseGreeting(datagram)
	if errors.Is(err, wire.ErrVersion) {
		return wire.VersionNotice(datagram), gate.Version
	}
	if err != nil {
		return nil, gate.ReasonFor(err)
	}
	ticket, err := g.server.config.Keys.Open(greeting.Ticket, now)
	if err != nil {
		return nil, gate.ReasonFor(err)
	}
	if !g.recent.allows(key, ticket.Character) {
		return nil, gate.HandshakeRate
	}
	hello, err := greeting.Open(ticket.Secret, rand.Reader)
	if err != nil {
		return nil, gate.ReasonFor(err)
	}

	var answer []byte
	var reason gate.Reason
	h := handshake{key: key, character: ticket.Character, expires: now.Add(handshakeLife)}
	if closed := g.server.config.Acceptor.Admit(ticket); closed != nil {
		answer, err = greeting.Refuse(closed)
		reason = gate.Refused
	} else {
		h.id = g.unusedID()
		answer, err = g.admit(greeting, h.id, key.path, &applicant{ticket: ticket, hello: hello})
	}
	if err != nil {
		reason = gate.ReasonFor(err)
	}
	g.recent.add(h, answer)
	return answer, reason
}

func (g *greeter) admit(greeting *wire.Greeting, id uint32, path Path, a *applicant) ([]byte, error) {
	answer, session, err := greeting.Accept(id)
	if err != nil {
		return nil, err
	}
	p := &peer{server: g.server, id: id, session: session, applicant: a, first: path}
	p.path.Store(&p.first)
	g.server.mu.Lock()
	defer g.server.mu.Unlock()
	g.server.peers[id] = p
	return answer, nil
}

// unusedID is random, so that a datagram for another node or an earlier process finds no link.
func (g *greeter) unusedID() uint32 {
	for {
		var random [4]byte
		_, _ = rand.Read(random[:]) // never fails
		if id := binary.BigEndian.Uint32(random[:]) & wire.MaxID; id != 0 && g.server.peer(id) == nil {
			return id
		}
	}
}
