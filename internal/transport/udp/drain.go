package udp

import (
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/prefetch"
	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// readSize is more than any valid datagram, so that one which was cut short is still too long.
const readSize = wire.MaxDatagram + 16

func newReadBatch() []Datagram {
	batch := make([]Datagram, 0, batchSize)
	for buffer := range slices.Chunk(make([]byte, batchSize*readSize), readSize) {
		batch = append(batch, Datagram{Data: buffer})
	}
	return batch
}

func (s *Server) drainOnTime() {
	batch := newReadBatch()
	for s.socket.Wait() {
		for s.round(batch) {
		}
	}
}

func (s *Server) drainWhenAsked() {
	var batch []Datagram
	for {
		select {
		case <-s.done:
			return
		case <-s.help:
		}
		if batch == nil {
			batch = newReadBatch()
		}
		for s.round(batch) {
		}
	}
}

// round takes what has arrived, and says whether it had to leave some.
func (s *Server) round(batch []Datagram) (more bool) {
	n := s.socket.Read(batch)
	if n == 0 {
		return false
	}
	s.Cork()
	for taken := 1; ; taken++ {
		s.take(batch[:n])
		if more = n == len(batch); !more || taken == batchesPerRound {
			break
		}
		if taken%helpAfterBatches == 0 {
			select {
			case s.help <- struct{}{}:
			default:
			}
		}
		n = s.socket.Read(batch)
	}
	s.Uncork()
	if s.drainer != nil {
		s.drainer.Drained()
	}
	return more
}

func (s *Server) take(batch []Datagram) {
	now, bytes := time.Now(), 0
	var peers [batchSize]*peer
	s.findPeers(batch, &peers)
	for i := range batch {
		if ahead := i + fetchAhead; ahead < len(batch) {
			peers[ahead].fetchOnward()
		}
		d := &batch[i]
		bytes += len(d.Data)
		switch kind, _, sealed := wire.Sealed(d.Data); {
		case !sealed:
			s.queueGreeting(now, d)
		case peers[i] != nil:
			peers[i].receive(now, kind, d)
		default:
			s.gate.Drop(gate.UnknownLink)
		}
	}
	s.gate.BytesIn.Add(float64(bytes))
}

// findPeers also starts to fetch them, and what the first packets will touch.
func (s *Server) findPeers(batch []Datagram, peers *[batchSize]*peer) {
	s.mu.RLock()
	for i := range batch {
		if _, id, sealed := wire.Sealed(batch[i].Data); sealed {
			if peers[i] = s.peers[id]; peers[i] != nil {
				prefetch.Of(peers[i]).Fetch()
			}
		}
	}
	s.mu.RUnlock()
	for _, p := range peers[:min(len(batch), fetchAhead)] {
		p.fetchOnward()
	}
}

func (p *peer) fetchOnward() {
	if p != nil && p.onwardSet.Load() {
		p.onward.Fetch()
	}
}

func (s *Server) queueGreeting(now time.Time, d *Datagram) {
	if !wire.IsGreeting(d.Data) {
		s.gate.Drop(gate.Malformed)
		return
	}
	if !s.gate.AllowHandshake(now, d.Path.Remote.Addr()) {
		return
	}
	if len(s.greetings) < maxGreetings { // spares a flood the copy
		select {
		case s.greetings <- Datagram{Path: d.Path, Data: slices.Clone(d.Data)}:
			return
		default:
		}
	}
	s.gate.Drop(gate.HandshakeBacklog)
}
