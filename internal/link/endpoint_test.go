package link

import (
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"
	"unsafe"

	"github.com/waystone-engine/waystone/ack"
)

// exchange passes n packets each way, without loss and in no time.
func exchange(t *testing.T, a, b *end, n int) {
	t.Helper()
	for range n {
		if err := errors.Join(b.read(start, a.Write(start, nil, nil, 0)), a.read(start, b.Write(start, nil, nil, 0))); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSequenceZeroMayArriveBeforeTheOneThatItFollows(t *testing.T) {
	var a, b end
	exchange(t, &a, &b, math.MaxUint16)
	a.acked = nil
	last, zero := a.Write(start, nil, []byte("65535"), 1), a.Write(start, nil, []byte("0"), 2)
	for i, packet := range [][]byte{zero, last, zero, last} {
		if err := b.read(start, packet); errors.Is(err, ErrRepeat) != (i >= 2) {
			t.Errorf("arrival %d: %v", i, err)
		}
	}
	if err := a.read(start, b.Write(start, nil, nil, 0)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(b.bodies, [][]byte{[]byte("0"), []byte("65535")}) || !slices.Equal(a.acked, []uint32{1, 2}) {
		t.Errorf("delivered %q and confirmed %v, want both once", b.bodies, a.acked)
	}
}

func TestAPeerThatHasHeardNothingConfirmsNothing(t *testing.T) {
	p := newPath(t, 1)
	p.queue(&p.a, 5, SendOptions{Tag: 1})
	p.a.Write(start, nil, nil, 1)
	if err := p.a.read(start, p.b.Write(start, nil, nil, 0)); err != nil {
		t.Fatal(err)
	}
	if len(p.a.acked) > 0 || p.a.Confirmed() != 0 || p.a.Queued() == 0 {
		t.Error("the lost first packet was taken as confirmed")
	}
}

func TestAnAckOfWhatWasNeverSentChangesNothing(t *testing.T) {
	for _, header := range []ack.Header{{Latest: 2}, {Latest: 40_000}, {Latest: 65535}, {Latest: 1, Bits: 0b11}} {
		var e end
		e.Write(start, nil, nil, 1)
		e.Write(start, nil, nil, 2)
		before := e
		lie := packet{hasAck: true, ack: header, chunk: []byte{1, 'x'}, unreliable: []byte("body")}
		if err := e.read(start, lie.append(nil)); !errors.Is(err, ErrMalformed) || !reflect.DeepEqual(e, before) {
			t.Errorf("%+v: got %v, want ErrMalformed and no change", header, err)
		}
	}
}

func TestSteadyPlaySendsNoExtraPackets(t *testing.T) {
	p := newPath(t, 1)
	p.delay, p.jitter, p.a.ticking, p.b.ticking = 40*time.Millisecond, 10*time.Millisecond, true, true
	p.run(time.Second)
	p.a.extra, p.b.extra = 0, 0
	for range 100 {
		p.until(tick, func() bool { return !p.now.Before(p.a.nextTick) })
		p.queue(&p.a, 20, SendOptions{})
		p.run(3 * tick)
	}
	if p.a.extra+p.b.extra > 0 {
		t.Errorf("%d and %d extra packets", p.a.extra, p.b.extra)
	}
}

func TestTicksAreUnhinderedByALongLossyPath(t *testing.T) {
	p := newPath(t, 1)
	p.delay, p.loss, p.a.ticking, p.b.ticking = 250*time.Millisecond, 0.2, true, true
	var loss float64
	const samples = 600
	for range samples {
		p.queue(&p.a, 30, SendOptions{Urgent: true})
		p.queue(&p.b, 30, SendOptions{})
		p.run(200 * time.Millisecond)
		loss += p.a.Loss() / samples
	}
	if p.a.hindered+p.b.hindered > 0 {
		t.Errorf("%d and %d ticks had no room", p.a.hindered, p.b.hindered)
	}
	if math.Abs(loss-p.loss) > 0.03 {
		t.Errorf("loss is estimated at %.2f, want %.2f", loss, p.loss)
	}
}

func TestRoundTripLeavesOutThePeersAckDelay(t *testing.T) {
	p := newPath(t, 1)
	p.delay = 40 * time.Millisecond
	p.run(10 * time.Second) // keep-alives only, so acks are held for up to 250 ms
	if got := p.a.RoundTrip(); (got-2*p.delay).Abs() > time.Millisecond || p.a.Jitter() > time.Millisecond {
		t.Errorf("round trip %v with jitter %v, want %v and none", got, p.a.Jitter(), 2*p.delay)
	}
	if p.a.extra != 40 || p.now.Sub(p.a.LastHeard()) > KeepAlive {
		t.Errorf("%d keep-alives in 10 s, last heard %v ago", p.a.extra, p.now.Sub(p.a.LastHeard()))
	}
}

func TestAcksFlowWhenBothWindowsAreFull(t *testing.T) {
	var a, b end
	var toA, toB [][]byte
	for range maxInFlight {
		toA, toB = append(toA, b.Write(start, nil, nil, 0)), append(toB, a.Write(start, nil, nil, 0))
	}
	if a.Room(start) != 0 || a.Write(start, nil, []byte("more"), 0) != nil {
		t.Fatal("more packets are in flight than a header confirms")
	}
	for i := range toA {
		if err := errors.Join(a.read(start, toA[i]), b.read(start, toB[i])); err != nil {
			t.Fatal(err)
		}
	}
	if !a.Due(start) {
		t.Fatal("no ack is due")
	}
	exchange(t, &a, &b, 1)
	if len(a.acked) != maxInFlight || len(b.acked) != maxInFlight || a.Room(start) == 0 {
		t.Errorf("%d and %d packets were confirmed, want all %d", len(a.acked), len(b.acked), maxInFlight)
	}
}

func TestALinkRecoversFromALongSilence(t *testing.T) {
	p := newPath(t, 1)
	p.delay, p.a.ticking, p.b.ticking = 20*time.Millisecond, true, true
	p.run(time.Second)
	p.loss = 1
	fromA, fromB := p.queue(&p.a, 40_000, SendOptions{}), p.queue(&p.b, 40_000, SendOptions{Urgent: true})
	p.run(time.Minute)
	if sent := p.a.ticks + p.a.extra; sent > 30+maxInFlight+int(time.Minute/KeepAlive) {
		t.Errorf("%d packets went into the silence", sent)
	}
	p.loss = 0
	p.until(time.Second, p.drained)
	p.wantMessages(&p.b, fromA)
	p.wantMessages(&p.a, fromB)
}

func TestAnEndpointIsSmallAgainAfterALargeMessage(t *testing.T) {
	p := newPath(t, 1)
	p.loss, p.delay = 0.3, 5*time.Millisecond
	p.queue(&p.a, MaxMessage, SendOptions{Tag: 1})
	p.queue(&p.b, MaxMessage, SendOptions{Tag: 1})
	p.until(time.Minute, p.drained)
	out, in := &p.a.outbox, &p.a.inbox
	size := int(unsafe.Sizeof(p.a.Endpoint)) + cap(out.stream.array) + cap(in.stream.array) +
		16*(cap(out.tags.array)+cap(out.lost)+cap(out.arrived)+cap(in.early))
	if size > 2500 {
		t.Errorf("it holds %d bytes", size)
	}
}

type discard struct{}

func (discard) Acked(uint32)            {}
func (discard) Unreliable([]byte) error { return nil }
func (discard) Message([]byte)          {}

// steadyTick returns one tick of play in both directions, with a reliable message one way.
func steadyTick() func() {
	var a, b Endpoint
	now, buffer, body := start, make([]byte, 0, MaxPacket), make([]byte, 70)
	return func() {
		now = now.Add(tick)
		_ = a.Send(body[:20], SendOptions{Tag: 1})
		a.Room(now)
		_ = b.Read(now, a.Write(now, buffer, body, 1), discard{})
		_ = a.Read(now, b.Write(now, buffer, body, 1), discard{})
		a.Due(now)
	}
}

func TestSteadyPlayAllocatesNothing(t *testing.T) {
	if allocations := testing.AllocsPerRun(200, steadyTick()); allocations > 0 {
		t.Errorf("%v allocations a tick", allocations)
	}
}

func BenchmarkTickOfBothEnds(b *testing.B) {
	b.ReportAllocs()
	for step := steadyTick(); b.Loop(); {
		step()
	}
}

// FuzzRead feeds an endpoint that has data in flight a run of length-prefixed packets.
func FuzzRead(f *testing.F) {
	var run []byte
	for _, step := range loadGolden(f).Reassembly {
		run = append(append(run, byte(len(step.Hex))), step.Hex...)
	}
	f.Add(run)
	f.Add([]byte{10, ackLong, 0, 0, 0, 9, 0, 0, 0, 0, 0x55, 4, flagBare | ackAll, 0, 40, 0})
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPath(t, 1)
		p.loss, p.a.ticking = 1, true
		p.queue(&p.a, 30_000, SendOptions{Tag: 1})
		for len(data) > 0 {
			p.run(tick)
			size := min(int(data[0]), len(data)-1)
			_ = p.a.read(p.now, data[1:1+size])
			data = data[1+size:]
			if held := p.a.inbox.stream.len(); held > MaxMessage+2*streamWindow {
				t.Fatalf("%d bytes are held", held)
			}
		}
	})
}
