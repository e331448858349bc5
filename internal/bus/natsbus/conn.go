// Package natsbus owns a process's connections to NATS: one for messages, and for a node a second
// one for buckets, so that frames never delay a heartbeat.
package natsbus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"

	"github.com/waystone-engine/waystone/internal/bus"
)

// Conn is a bus.Bus and a bus.Lossy. It reconnects for ever, unless it is Broken. While it is not
// connected, Publish fails: a frame that waited would only be stale.
type Conn struct {
	options Options
	name    string
	hosts   string
	logger  hclog.Logger
	nats    *nats.Conn

	losses     bus.Losses
	complaints rate.Sometimes
	offered    atomic.Int64
	broken     chan error

	life  context.Context
	close context.CancelFunc

	mu      sync.Mutex
	control *nats.Conn
}

// NATS returns the connection that carries messages.
func (c *Conn) NATS() *nats.Conn { return c.nats }

// Broken yields an error if a connection has ended for good, which the library decides after a protocol
// error that it does not know. Only a new Conn mends that.
func (c *Conn) Broken() <-chan error { return c.broken }

// OnLoss implements bus.Lossy.
func (c *Conn) OnLoss(notice func()) (cancel func()) { return c.losses.OnLoss(notice) }

// Publish implements bus.Bus.
func (c *Conn) Publish(m bus.Message) error {
	if len(m.Data) > bus.MaxMessage {
		return fmt.Errorf("a message of %d bytes is too large: the limit is %d", len(m.Data), bus.MaxMessage)
	}
	err := c.nats.PublishMsg(&nats.Msg{Subject: m.Subject, Reply: m.Reply, Data: m.Data})
	if errors.Is(err, nats.ErrMaxPayload) {
		err = c.offer(m)
	}
	if err != nil {
		return fmt.Errorf("publish to %s: %w", m.Subject, plainly(err))
	}
	return nil
}

// plainly renames what the library says when it has no connection, and no buffer for that time.
func plainly(err error) error {
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return errors.New("not connected to NATS")
	}
	return err
}

// Subscribe implements bus.Bus. If NATS is reachable, it knows of the subscription on return.
func (c *Conn) Subscribe(subject, queue string, handle func(bus.Message)) (cancel func(), err error) {
	wildcard := strings.ContainsAny(subject, "*>")
	subscription, err := c.nats.QueueSubscribe(subject, queue, func(m *nats.Msg) {
		switch {
		case wildcard && strings.Contains(m.Subject, partToken):
		case m.Header.Get(statusHeader) != "": // The server's word that a request had no subscriber.
		case m.Header.Get(offerHeader) != "":
			data, err := c.take(m)
			if err != nil {
				c.complaints.Do(func() { c.logger.Warn("lost a large message", "subject", m.Subject, "error", err) })
				c.losses.Report()
				return
			}
			handle(bus.Message{Subject: m.Subject, Reply: m.Reply, Data: data})
		default:
			handle(bus.Message{Subject: m.Subject, Reply: m.Reply, Data: m.Data})
		}
	})
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", subject, err)
	}
	_ = c.Flush() // A reconnect renews the subscription.
	return func() { _ = subscription.Unsubscribe() }, nil
}

// Flush waits, for a second at most, until the server has what was published.
func (c *Conn) Flush() error {
	if !c.nats.IsConnected() {
		return nats.ErrDisconnected
	}
	return c.nats.FlushTimeout(flushTimeout)
}

// Close flushes, and closes both connections.
func (c *Conn) Close() {
	c.close()
	_ = c.Flush() // Messages go at most once.
	c.nats.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.control != nil {
		c.control.Close()
	}
}
