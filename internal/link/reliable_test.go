package link

import (
	"encoding/binary"
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/ack"
	"github.com/waystone-engine/waystone/internal/seeded"
)

func TestMessagesArriveOnceAndInOrderOnAnyPath(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		p := newPath(t, rapid.Uint64().Draw(t, "seed"))
		p.delay = time.Duration(rapid.IntRange(0, 400).Draw(t, "delay")) * time.Millisecond
		p.jitter = time.Duration(rapid.IntRange(0, 200).Draw(t, "jitter")) * time.Millisecond
		p.repeat = 0.1
		p.a.ticking, p.b.ticking = rapid.Bool().Draw(t, "a ticks"), rapid.Bool().Draw(t, "b ticks")
		position := rapid.SampledFrom([]uint64{0, 1<<32 - 2000}).Draw(t, "stream position")
		p.a.outbox.base, p.a.outbox.next, p.b.inbox.start, p.b.inbox.complete = position, position, position, position

		var fromA, fromB [][]byte
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			p.loss = rapid.SampledFrom([]float64{0, 0.2, 0.5, 1}).Draw(t, "loss")
			size := rapid.OneOf(rapid.IntRange(0, 200), rapid.IntRange(0, 30_000)).Draw(t, "size")
			options := SendOptions{Urgent: rapid.Bool().Draw(t, "urgent"), Tag: uint64(len(fromA) + 1)}
			if rapid.Bool().Draw(t, "from a") {
				fromA = append(fromA, p.queue(&p.a, size, options))
			} else {
				fromB = append(fromB, p.queue(&p.b, size, options))
			}
			p.run(time.Duration(rapid.IntRange(0, 500).Draw(t, "pause")) * time.Millisecond)
			if int(p.a.Confirmed()) > len(p.b.messages) {
				t.Fatalf("message %d is confirmed, but only %d arrived", p.a.Confirmed(), len(p.b.messages))
			}
		}
		p.loss = 0.2
		p.until(5*time.Minute, p.drained)
		p.wantMessages(&p.b, fromA...)
		p.wantMessages(&p.a, fromB...)
		if int(p.a.Confirmed()) != len(fromA) {
			t.Fatalf("confirmed %d of %d", p.a.Confirmed(), len(fromA))
		}
	})
}

func TestAHundredEventsInOneTickSurviveLoss(t *testing.T) {
	for seed := range uint64(20) {
		p := newPath(t, seed)
		p.loss, p.delay, p.a.ticking, p.b.ticking = 0.2, 50*time.Millisecond, true, true
		var sent [][]byte
		for range 100 {
			sent = append(sent, p.queue(&p.a, 60, SendOptions{}))
		}
		p.until(3*time.Second, p.drained)
		p.run(time.Second)
		p.wantMessages(&p.b, sent...)
	}
}

func TestAMessageAfterFortyThousandPacketsWithoutOneArrivesAtOnce(t *testing.T) {
	p := newPath(t, 1)
	first := p.queue(&p.a, 10, SendOptions{})
	exchange(t, &p.a, &p.b, 40_000)
	second := p.queue(&p.a, 10, SendOptions{})
	exchange(t, &p.a, &p.b, 1)
	p.wantMessages(&p.b, first, second)
}

func TestTheQueueDrainsWhenOnlyOneSideHasAnythingToSay(t *testing.T) {
	p := newPath(t, 1)
	p.delay = 10 * time.Millisecond
	large, small := p.queue(&p.a, MaxMessage, SendOptions{}), p.queue(&p.a, 1, SendOptions{})
	p.until(500*time.Millisecond, p.drained)
	last := p.queue(&p.a, 1, SendOptions{})
	p.until(2*p.delay+AckDelay+time.Millisecond, p.drained)
	p.wantMessages(&p.b, large, small, last)
}

func TestALargeMessageLeavesRoomForTicks(t *testing.T) {
	p := newPath(t, 1)
	p.delay, p.a.ticking, p.b.ticking = 200*time.Millisecond, true, true
	message := p.queue(&p.a, MaxMessage, SendOptions{})
	if room := p.a.Room(p.now); room < MaxUnreliable/2 || room > MaxUnreliable*2/3 {
		t.Errorf("a body has %d of %d bytes, want about half", room, MaxUnreliable)
	}
	p.until(30*time.Second, p.drained)
	p.wantMessages(&p.b, message)
	if p.a.hindered > 0 {
		t.Errorf("%d ticks had no room", p.a.hindered)
	}
}

func TestAnUrgentMessageRidesInEveryPacketUntilConfirmed(t *testing.T) {
	p := newPath(t, 1)
	before, urgent := p.queue(&p.a, 5, SendOptions{}), p.queue(&p.a, 5, SendOptions{Urgent: true})
	p.a.Write(start, nil, nil, 0)
	if p.a.Due(start) {
		t.Error("repeats must not cause packets of their own")
	}
	exchange(t, &p.a, &p.b, 1)
	p.wantMessages(&p.b, before, urgent)
	if room := p.a.Room(start); room != MaxUnreliable {
		t.Errorf("after the ack, room is %d, want %d", room, MaxUnreliable)
	}
}

func TestAChunkIsResentWhenLaterPacketsAreConfirmed(t *testing.T) {
	p := newPath(t, 1)
	message := p.queue(&p.a, 5, SendOptions{})
	p.a.Write(start, nil, nil, 0)
	exchange(t, &p.a, &p.b, overtakenBy)
	p.wantMessages(&p.b)
	exchange(t, &p.a, &p.b, 1)
	p.wantMessages(&p.b, message)
}

func TestAChunkIsResentWhenNothingIsHeard(t *testing.T) {
	p := newPath(t, 1)
	exchange(t, &p.a, &p.b, 1)
	p.loss = 1
	message := p.queue(&p.a, 5, SendOptions{})
	p.step()
	p.loss = 0
	p.until(resendSlack+time.Millisecond, func() bool { return len(p.b.messages) > 0 })
	p.wantMessages(&p.b, message)
}

func TestARefusedBodyLeavesItsPacketUnconfirmedButNotItsMessages(t *testing.T) {
	p := newPath(t, 1)
	p.b.refuse = errors.New("unknown view")
	message := p.queue(&p.a, 5, SendOptions{})
	if err := p.b.read(start, p.a.Write(start, nil, []byte("body"), 7)); !errors.Is(err, p.b.refuse) {
		t.Fatalf("got %v, want the handler's error", err)
	}
	p.wantMessages(&p.b, message)
	p.until(time.Second, p.drained)
	p.wantMessages(&p.b, message)
	for _, note := range p.a.acked {
		if note == 7 {
			t.Error("the refused packet was confirmed")
		}
	}
}

func TestSendIsBounded(t *testing.T) {
	var e Endpoint
	if err := e.Send(make([]byte, MaxMessage+1), SendOptions{}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v, want ErrTooLarge", err)
	}
	for name, size := range map[string]int{"bytes": 1000, "tags": 0} {
		var e Endpoint
		var err error
		for i := 0; err == nil && i <= maxTags; i++ {
			err = e.Send(make([]byte, size), SendOptions{Tag: 1})
		}
		if !errors.Is(err, ErrFull) || e.Queued() > MaxQueued {
			t.Errorf("%s: got %v with %d bytes queued, want ErrFull", name, err, e.Queued())
		}
	}
}

func TestReassemblyIsBounded(t *testing.T) {
	chunk := func(seq, offset int, data ...byte) []byte {
		return (&packet{seq: ack.Seq(seq), offset: uint32(offset), chunk: data}).append(nil)
	}
	for name, c := range map[string]struct {
		packet []byte
		want   error
	}{
		"past the window":   {chunk(0, streamWindow, 1), ErrMalformed},
		"before the stream": {chunk(0, -1, 1, 1), ErrMalformed},
		"a long message":    {chunk(0, 0, binary.AppendUvarint(nil, MaxMessage+1)...), ErrTooLarge},
		"an endless length": {chunk(0, 0, 0x80, 0x80, 0x80, 0x80, 0x80), ErrTooLarge},
	} {
		if err := new(end).read(start, c.packet); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}

	var e end
	for i := range maxGaps + 1 {
		if err := e.read(start, chunk(i, 2+2*i, 0)); (err != nil) != (i == maxGaps) {
			t.Fatalf("gap %d: %v", i+1, err)
		}
	}
	if err := e.read(start, chunk(maxGaps+1, 0, 1, 'x')); err != nil || len(e.messages) == 0 {
		t.Errorf("the next bytes in order gave %v and %d messages", err, len(e.messages))
	}
}
