package udp

import (
	"sync"

	"github.com/waystone-engine/waystone/internal/transport/gate"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// sender gathers datagrams while anyone has corked it. Whoever takes a batch out writes it after
// unlocking, so that several cores can be in the kernel at once.
type sender struct {
	socket Socket
	gate   *gate.Gate

	mu    sync.Mutex
	corks int
	held  *batch
}

// batch packs its datagrams end to end, so that small ones share cache lines.
type batch struct {
	datagrams []Datagram
	bytes     []byte
}

var batches = sync.Pool{New: func() any {
	return &batch{datagrams: make([]Datagram, 0, batchSize), bytes: make([]byte, 0, batchSize*wire.MaxDatagram)}
}}

func (s *sender) send(path Path, datagram []byte) {
	s.mu.Lock()
	b := s.held
	if b == nil {
		b = batches.Get().(*batch)
	}
	start := len(b.bytes)
	b.bytes = append(b.bytes, datagram...)
	b.datagrams = append(b.datagrams, Datagram{Path: path, Data: b.bytes[start:]})
	s.held = nil
	if s.corks > 0 && len(b.datagrams) < batchSize {
		s.held, b = b, nil
	}
	s.mu.Unlock()
	s.write(b)
}

func (s *sender) cork() {
	s.mu.Lock()
	s.corks++
	s.mu.Unlock()
}

func (s *sender) uncork() {
	s.mu.Lock()
	s.corks--
	b := s.held
	s.held = nil
	s.mu.Unlock()
	s.write(b)
}

func (s *sender) write(b *batch) {
	if b == nil {
		return
	}
	sent, bytes := s.socket.Write(b.datagrams)
	s.gate.BytesOut.Add(float64(bytes))
	if failed := len(b.datagrams) - sent; failed > 0 {
		s.gate.DropMany(gate.SendFailed, failed)
	}
	b.datagrams, b.bytes = b.datagrams[:0], b.bytes[:0]
	batches.Put(b)
}
