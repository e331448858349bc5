package connection

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
)

const benchShards, benchSeats = 10, 50

// mirror is the cheapest client: it confirms what it gets, and sends an input a tick.
type mirror struct {
	server   transport.Receiver
	endpoint link.Endpoint
	inputs   snapshot.InputQueue
	up       []byte

	mu      sync.Mutex
	down    [4]packet
	waiting int
}

func (m *mirror) Send(bytes []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waiting < len(m.down) {
		m.down[m.waiting].size = copy(m.down[m.waiting].bytes[:], bytes)
		m.waiting++
	}
}

func (m *mirror) Close()                  {}
func (m *mirror) Acked(note uint32)       { m.inputs.Acked(note) }
func (m *mirror) Unreliable([]byte) error { return nil }
func (m *mirror) Message([]byte)          {}

// answer reads what has come, prepares its next packet, and returns how many it read.
func (m *mirror) answer(s *stage, now time.Time, scratch []byte) (read int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	read, m.waiting = m.waiting, 0
	for i := range read {
		s.must(m.endpoint.Read(now, m.down[i].bytes[:m.down[i].size], m))
	}
	_, err := m.inputs.Push(append(scratch, "move"...))
	s.must(err)
	body, note := m.inputs.Encode(scratch, link.MaxUnreliable)
	m.up = m.endpoint.Write(now, m.up[:0], body, note)
	return read
}

// arenas is shards of players who all move and all see each other.
type arenas struct {
	*stage
	mirrors  []mirror
	showings [benchShards]*showing
	audience [benchShards][]*connection
	tick     uint64
}

func newArenas(b *testing.B) *arenas {
	a := &arenas{stage: newStage(b, assembly.GatewayConfig{BytesPerSecond: 1 << 30}), mirrors: make([]mirror, benchShards*benchSeats)}
	a.forgets = true
	return a
}

func (a *arenas) fill() {
	// Ticks follow each other at once here, and a scene's rate sets how many inputs pass.
	scene := &messages.Scene{TickRate: 2000, Quantum: 0.01}
	for i := range a.mirrors {
		m, shard := &a.mirrors[i], i/benchSeats
		m.inputs.Reset(1)
		m.server = a.Accept(keys.Ticket{Character: fmt.Sprint("bot-", i)}, nil, m)
		attached := attachedAt(1, fmt.Sprint("arena/", shard), 1, 1, uint32(i%benchSeats+1))
		attached.Place.Scene = scene
		c := m.server.(*connection)
		c.tell(attached)
		a.audience[shard] = append(a.audience[shard], c)
	}
	for range 64 {
		a.prepare()
		a.serve()
	}
}

// prepare does the shards' and the clients' part of a tick, and returns the packets that came down.
func (a *arenas) prepare() (packets int) {
	a.tick++
	now, scratch := time.Now(), make([]byte, 0, link.MaxPacket)
	for i := range a.mirrors {
		packets += a.mirrors[i].answer(a.stage, now, scratch)
	}
	a.gateway.mu.Lock()
	defer a.gateway.mu.Unlock()
	for shard := range a.showings {
		a.showings[shard] = &showing{
			relay: a.relays[fmt.Sprint("arena/", shard)], at: now, frame: populate(frameAt(1, 1, a.tick), benchSeats),
		}
	}
	return packets
}

// serve does the gateway's part: a packet from each player, and a frame to each.
func (a *arenas) serve() {
	for i := range a.mirrors {
		a.mirrors[i].server.Packet(a.mirrors[i].up)
	}
	a.Drained()
	for shard, s := range a.showings {
		if s.relay != nil {
			s.showTo(a.audience[shard])
		}
	}
}

// BenchmarkPlayerTick runs a tick of 500 players an op. What it allocates is by the shard, not by the
// player: a batch of inputs, and the snapshot that all share.
func BenchmarkPlayerTick(b *testing.B) {
	a := newArenas(b)
	a.fill()
	b.ReportAllocs()
	packets := 0
	for b.Loop() {
		b.StopTimer()
		packets += a.prepare()
		b.StartTimer()
		a.serve()
	}
	playerTicks := float64(b.N * len(a.mirrors))
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/playerTicks, "ns/player-tick")
	b.ReportMetric(float64(packets)/playerTicks, "packets/player-tick")
}

// BenchmarkConnectionMemory reports the heap of a connection in play, with its scripted character.
func BenchmarkConnectionMemory(b *testing.B) {
	heap := func() float64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return float64(m.HeapAlloc)
	}
	for b.Loop() {
		a := newArenas(b)
		before := heap()
		a.fill()
		b.ReportMetric((heap()-before)/float64(len(a.mirrors)), "B/connection")
		a.Close()
		a.node.Close()
	}
}
