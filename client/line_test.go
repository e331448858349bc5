package client

import (
	"net/http"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// bench is a client whose packets are passed by hand, with no transport and no reader.
type bench struct {
	client  *Client
	node    link.Endpoint
	encoder snapshot.Encoder
	tick    uint64
	input   proto.Message
}

func newBench(tb testing.TB) *bench {
	b := &bench{client: newClient(Options{OnEvent: func(proto.Message) {}}), input: wrapperspb.Double(5)}
	b.client.hangUp = func() {}
	scene := &messages.Scene{TickRate: 30, Quantum: 0.01}
	b.encoder.Reset(1, 1, scene)
	l := &line{client: b.client, conn: b, opened: time.Now().Add(time.Hour), decided: make(chan struct{}), now: time.Now()}
	b.client.switchTo(l, new(messages.Welcome))
	b.client.timer.Stop()
	b.client.timer = time.AfterFunc(time.Hour, func() {})
	b.client.resume.searching = true // Nothing may dial.
	b.client.takeView(l, &messages.View{Number: 1, Entity: 1, Scene: scene})
	tb.Cleanup(func() { b.client.end(ErrClosed) })
	return b
}

func (b *bench) Send(packet []byte) error { return b.node.Read(time.Now(), packet, b) }
func (b *bench) Receive() ([]byte, error) { return nil, ErrClosed }
func (b *bench) Close() error             { return nil }
func (b *bench) Acked(note uint32)        { b.encoder.Acked(note) }
func (b *bench) Unreliable([]byte) error  { return nil }
func (b *bench) Message([]byte)           {}

// packet is the next tick of 50 moving entities.
func (b *bench) packet() []byte {
	b.tick++
	frame := &snapshot.Frame{Tick: b.tick, Entities: make([]snapshot.Entity, 50)}
	for i := range frame.Entities {
		frame.Entities[i] = snapshot.Entity{ID: uint32(i + 1), Pos: [3]int32{int32(b.tick) * 17, 0, int32(i)}, Vel: [3]int32{17 * snapshot.VelocityScale}}
	}
	body, note := b.encoder.Encode(nil, frame, link.MaxUnreliable, link.MaxUnreliable)
	return b.node.Write(time.Now(), nil, body, note)
}

func (b *bench) play(tb testing.TB, packet []byte) {
	if err := b.client.line.take(time.Now(), packet); err != nil {
		tb.Fatal(err)
	}
	if _, err := b.client.Input(b.input); err != nil {
		tb.Fatal(err)
	}
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	b := newBench(t)
	// The packets are made beforehand, so the first round grows the buffers for a stale baseline.
	round := func() (packets [][]byte) {
		for range 21 {
			packets = append(packets, b.packet())
		}
		return packets
	}
	for range 3 {
		for _, packet := range round() {
			b.play(t, packet)
		}
	}
	packets := round()
	allocations := testing.AllocsPerRun(20, func() {
		b.play(t, packets[0])
		b.client.Self()
		packets = packets[1:]
	})
	if snapshots := b.client.Stats().Snapshots; allocations != 0 || snapshots != 84 {
		t.Errorf("%v allocations a tick, and %d snapshots of 84", allocations, snapshots)
	}
}

func BenchmarkTickOf50Entities(b *testing.B) {
	bench := newBench(b)
	var inClient time.Duration
	for b.Loop() {
		packet, start := bench.packet(), time.Now()
		bench.play(b, packet)
		inClient += time.Since(start)
	}
	b.ReportMetric(float64(inClient.Nanoseconds())/float64(b.N), "client-ns/op")
}

func FuzzMessageFromANode(f *testing.F) {
	for _, seed := range []*messages.ToClient{
		{Body: &messages.ToClient_View{View: &messages.View{Number: 2, Scene: &messages.Scene{TickRate: 1, Quantum: 1}}}},
		{Body: &messages.ToClient_View{View: &messages.View{Number: 2}}},
		{Body: &messages.ToClient_Welcome{Welcome: &messages.Welcome{}}},
		{Body: &messages.ToClient_Refused{Refused: &messages.Result{Id: 1, Outcome: messages.Outcome_OUTCOME_REFUSED}}},
		{Body: &messages.ToClient_Delivery{Delivery: &messages.Delivery{
			Cursor: &messages.Cursor{Seq: 1},
			Body:   &messages.Delivery_Spawn{Spawn: &messages.Spawn{Pages: []*messages.WaypointPage{{Index: 15, Saved: 1}, {Index: 1 << 31}}}},
		}}},
	} {
		data, err := proto.Marshal(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		b := newBench(t)
		b.play(t, b.packet())
		b.client.Command(b.input)
		b.client.line.Message(message)
		b.client.line.Message(message)
		if p := b.client.Picture(time.Now()); len(p.Entities) != 50 || b.client.View().TickRate < 1 {
			t.Errorf("the picture has %d entities in view %+v", len(p.Entities), b.client.View())
		}
	})
}

func FuzzLoginAnswer(f *testing.F) {
	f.Add(http.StatusOK, `{"ticket":"AA==","secret":"AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=","udp":["[::]:1"],"protocol":1}`, "")
	f.Add(http.StatusTooManyRequests, `{"error":"slow down","code":"rate_limited"}`, "4294967295")
	f.Add(http.StatusBadGateway, `<html>`, "Fri, 31 Dec 9999 23:59:59 GMT")
	f.Fuzz(func(t *testing.T, status int, body, header string) {
		if granted, err := parseLogin("http://node", status, []byte(body)); err == nil && (status != http.StatusOK || len(granted.Secret) != secretSize) {
			t.Errorf("granted %+v on status %d", granted, status)
		}
		if wait := retryAfter(header, epoch); wait < 0 || wait > maxRetryAfter {
			t.Errorf("a wait of %s", wait)
		}
	})
}
