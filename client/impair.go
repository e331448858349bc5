package client

import (
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// metered counts a link's bytes, and then loses the share of its packets that Options.Loss asks for.
type metered struct {
	dial.Conn
	transport Transport
	loss      float64
	traffic   *traffic
}

func (m *metered) Send(packet []byte) error {
	m.traffic.up.Add(m.size(packet, true))
	if m.loses() {
		return nil
	}
	return m.Conn.Send(packet)
}

func (m *metered) Receive() ([]byte, error) {
	for {
		packet, err := m.Conn.Receive()
		if err != nil {
			return nil, err
		}
		m.traffic.down.Add(m.size(packet, false))
		if !m.loses() {
			return packet, nil
		}
	}
}

func (m *metered) loses() bool { return m.loss > 0 && rand.Float64() < m.loss }

// size is a packet's length with what its transport puts around it.
func (m *metered) size(packet []byte, up bool) int64 {
	if m.transport == UDP {
		return int64(len(packet) + wire.MaxDatagram - link.MaxPacket)
	}
	const frameHeader, longLength, mask, longestShort = 2, 2, 4, 125
	size := frameHeader + len(packet)
	if len(packet) > longestShort {
		size += longLength
	}
	if up {
		size += mask
	}
	return int64(size)
}

// delayed holds a link's packets for Options.Latency, each way.
type delayed struct {
	conn     dial.Conn
	up, down delayLine
	closed   chan struct{}
	pumps    sync.WaitGroup
	lost     error // set before down.queue is closed
}

func delay(conn dial.Conn, latency time.Duration) *delayed {
	d := &delayed{conn: conn, closed: make(chan struct{})}
	d.up, d.down = newDelayLine(latency, d.closed), newDelayLine(latency, d.closed)
	d.pumps.Go(func() {
		for packet, ok := d.up.take(); ok; packet, ok = d.up.take() {
			_ = conn.Send(packet) // A lost link shows in Receive, or by its silence.
		}
	})
	d.pumps.Go(func() {
		defer close(d.down.queue)
		for {
			packet, err := conn.Receive()
			if err != nil {
				d.lost = err
				return
			}
			d.down.put(packet)
		}
	})
	return d
}

func (d *delayed) Send(packet []byte) error {
	d.up.put(packet)
	return nil
}

func (d *delayed) Receive() ([]byte, error) {
	if packet, ok := d.down.take(); ok {
		return packet, nil
	}
	select {
	case <-d.closed:
		return nil, net.ErrClosed
	default:
		return nil, d.lost
	}
}

func (d *delayed) Close() error {
	close(d.closed)
	defer d.pumps.Wait()
	return d.conn.Close()
}

// delayLine is one direction of delayed, for one taker.
type delayLine struct {
	latency time.Duration
	queue   chan timedPacket
	timer   *time.Timer
	closed  <-chan struct{}
}

type timedPacket struct {
	due    time.Time
	packet []byte
}

func newDelayLine(latency time.Duration, closed <-chan struct{}) delayLine {
	return delayLine{latency, make(chan timedPacket, maxDelayed), time.NewTimer(0), closed}
}

func (l *delayLine) put(packet []byte) {
	select {
	case l.queue <- timedPacket{time.Now().Add(l.latency), slices.Clone(packet)}:
	default:
	}
}

// take waits until the next packet is due. It reports false when there will be no more.
func (l *delayLine) take() ([]byte, bool) {
	select {
	case next, ok := <-l.queue:
		if !ok {
			return nil, false
		}
		l.timer.Reset(time.Until(next.due))
		select {
		case <-l.timer.C:
			return next.packet, true
		case <-l.closed:
		}
	case <-l.closed:
	}
	return nil, false
}
