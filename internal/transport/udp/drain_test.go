package udp

import (
	"net/netip"
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/transport/gate"
	tt "github.com/waystone-engine/waystone/internal/transport/transporttest"
)

// swamped is a socket with a backlog of full batches, each of which takes a millisecond to read.
type swamped struct {
	backlog, readers, mostReaders atomic.Int32
	closed                        chan struct{}
}

func (s *swamped) Wait() bool {
	if s.backlog.Load() > 0 {
		return true
	}
	<-s.closed
	return false
}

func (s *swamped) Read(batch []Datagram) int {
	if readers := s.readers.Add(1); readers > 1 {
		s.mostReaders.Store(readers)
	}
	defer s.readers.Add(-1)
	time.Sleep(time.Millisecond)
	if s.backlog.Add(-1) < 0 {
		return 0
	}
	return len(batch)
}

func (*swamped) Write([]Datagram) (datagrams, bytes int) { return 0, 0 }
func (*swamped) Addr() netip.AddrPort                    { return nodeAddress }
func (s *swamped) Close() error                          { close(s.closed); return nil }

func TestASwampedSocketGetsMoreReadersAndRoundsStillEnd(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	synctest.Test(t, func(t *testing.T) {
		const backlog = 10 * batchesPerRound
		node, socket := tt.NewNode(t), &swamped{closed: make(chan struct{})}
		socket.backlog.Store(backlog)
		defer Serve(socket, Config{Keys: node.Keys, Acceptor: node, Stats: node.Stats}).Close()
		time.Sleep(time.Second)
		if taken := node.Dropped(gate.Malformed); taken != backlog*batchSize || socket.mostReaders.Load() != 2 || node.Rounds.Load() < 10 {
			t.Errorf("%d readers took %d datagrams in %d rounds", socket.mostReaders.Load(), taken, node.Rounds.Load())
		}
	})
}
