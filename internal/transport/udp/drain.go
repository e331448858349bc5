package udp

import (
	"slices"
	"time"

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
	for i := range batch {
		d := &batch[i]
		bytes += len(d.Data)
		kind, id, sealed := wire.Sealed(d.Data)
		if !sealed {
			s.queueGreeting(now, d)
		} else if p := s.peer(id); p != nil {
			p.receive(now, kind, d)
		} else {
			s.gate.Drop(gate.UnknownLink)
		}
	}
	s.gate.BytesIn.Add(float64(bytes))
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
