package link

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"time"
)

const tick = time.Second / 30

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// end is an Endpoint with a record of what it was handed.
type end struct {
	Endpoint
	messages, bodies [][]byte
	acked            []uint32
	refuse           error

	ticking         bool
	nextTick        time.Time
	ticks, hindered int // ticks with and without room for a body
	extra           int // packets written because Due was true
}

func (e *end) Acked(note uint32)      { e.acked = append(e.acked, note) }
func (e *end) Message(message []byte) { e.messages = append(e.messages, bytes.Clone(message)) }

func (e *end) Unreliable(body []byte) error {
	if e.refuse == nil {
		e.bodies = append(e.bodies, bytes.Clone(body))
	}
	return e.refuse
}

func (e *end) read(now time.Time, packet []byte) error { return e.Read(now, packet, e) }

type failer interface{ Fatalf(string, ...any) }

// path joins two ends over a faulty network, and drives them as their owners would.
type path struct {
	t             failer
	a, b          end
	now           time.Time
	random        *rand.Rand
	loss, repeat  float64
	delay, jitter time.Duration
	flying        []flying
}

type flying struct {
	at     time.Time
	to     *end
	packet []byte
}

func newPath(t failer, seed uint64) *path {
	p := &path{t: t, now: start, random: rand.New(rand.NewPCG(seed, 0))}
	p.a.nextTick, p.b.nextTick = start, start.Add(tick/3)
	return p
}

func (p *path) run(d time.Duration) {
	for until := p.now.Add(d); p.now.Before(until); {
		p.step()
	}
}

// until runs the path for no longer than limit, and returns how long done took.
func (p *path) until(limit time.Duration, done func() bool) time.Duration {
	from := p.now
	for !done() {
		if p.now.Sub(from) > limit {
			p.t.Fatalf("not done after %v: %d and %d bytes are queued", limit, p.a.Queued(), p.b.Queued())
		}
		p.step()
	}
	return p.now.Sub(from)
}

func (p *path) drained() bool { return p.a.Queued()+p.b.Queued() == 0 }

func (p *path) step() {
	p.flying = slices.DeleteFunc(p.flying, func(f flying) bool {
		if f.at.After(p.now) {
			return false
		}
		if err := f.to.read(p.now, f.packet); err != nil && !errors.Is(err, ErrRepeat) && !errors.Is(err, f.to.refuse) {
			p.t.Fatalf("an honest packet failed: %v", err)
		}
		return true
	})
	p.drive(&p.a, &p.b)
	p.drive(&p.b, &p.a)
	p.now = p.now.Add(time.Millisecond)
}

func (p *path) drive(from, to *end) {
	if !p.now.Before(from.nextTick) {
		from.nextTick = from.nextTick.Add(tick)
		if room := from.Room(p.now); from.ticking && room == 0 {
			from.hindered++
		} else if from.ticking {
			from.ticks++
			p.send(to, from.Write(p.now, nil, make([]byte, 1+p.random.IntN(room)), uint32(from.ticks)))
		}
	}
	for written := 0; from.Due(p.now); written++ {
		if written > maxInFlight {
			p.t.Fatalf("Due stays true")
		}
		from.extra++
		p.send(to, from.Write(p.now, nil, nil, 0))
	}
}

func (p *path) send(to *end, packet []byte) {
	if len(packet) == 0 || len(packet) > MaxPacket {
		p.t.Fatalf("a packet has %d bytes", len(packet))
	}
	for again := p.random.Float64() >= p.loss; again; again = p.random.Float64() < p.repeat {
		delay := p.delay + time.Duration(p.random.Float64()*float64(p.jitter))
		p.flying = append(p.flying, flying{p.now.Add(delay), to, packet})
	}
}

// queue sends a random message, and returns it.
func (p *path) queue(from *end, size int, options SendOptions) []byte {
	message := make([]byte, size)
	for i := range message {
		message[i] = byte(p.random.Uint32())
	}
	if err := from.Send(message, options); err != nil {
		p.t.Fatalf("sending %d bytes: %v", size, err)
	}
	return message
}

func (p *path) wantMessages(at *end, want ...[]byte) {
	if !slices.EqualFunc(at.messages, want, bytes.Equal) {
		p.t.Fatalf("the %d messages that arrived are not the %d that were sent", len(at.messages), len(want))
	}
}
