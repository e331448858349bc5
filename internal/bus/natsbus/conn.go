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

// Conn is a bus.Bus and a bus.Lossy. It reconnects for ever. While it is not connected, Publish
// fails: a frame that waited would only be stale.
type Conn struct {
	options Options
	name    string
	hosts   string
	logger  hclog.Logger
	nats    *nats.Conn

	losses     bus.Losses
	complaints rate.Sometimes
	offered    atomic.Int64

	life  context.Context
	close context.CancelFunc

	mu      sync.Mutex
	control *nats.Conn
}

// Dial connects to NATS under a name, which its monitoring shows.
func Dial(options Options, name string, logger hclog.Logger) (*Conn, error) {
	hosts, err := options.hosts()
	if err != nil {
		return nil, err
	}
	c := &Conn{options: options, name: name, hosts: hosts, logger: logger}
	c.complaints.Interval = complaintInterval
	if c.nats, err = c.connect("messages"); err != nil {
		return nil, err
	}
	c.life, c.close = context.WithCancel(context.Background())
	return c, nil
}

func (c *Conn) connect(purpose string) (*nats.Conn, error) {
	options, err := c.options.identity()
	if err != nil {
		return nil, err
	}
	conn, err := nats.Connect(c.options.URL, append(options,
		nats.Name(c.name+" "+purpose),
		nats.Timeout(dialTimeout),
		nats.MaxReconnects(-1),
		nats.IgnoreAuthErrorAbort(),
		nats.ReconnectWait(reconnectWait),
		nats.ReconnectJitter(reconnectJitter, reconnectJitter),
		nats.ReconnectBufSize(-1),
		nats.PingInterval(pingInterval),
		nats.MaxPingsOutstanding(maxPingsOut),
		nats.FlusherTimeout(writeTimeout),
		nats.ReconnectOnFlusherError(),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			c.logger.Warn("lost the connection to NATS", "for", purpose, "error", err)
		}),
		nats.ReconnectHandler(func(conn *nats.Conn) {
			c.logger.Info("connected to NATS again", "for", purpose, "server", conn.ConnectedAddr())
			c.losses.Report()
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			c.complaints.Do(func() { c.logger.Error("NATS reports an error", "for", purpose, "error", err) })
			if errors.Is(err, nats.ErrSlowConsumer) {
				c.losses.Report()
			}
		}),
	)...)
	switch {
	case err == nil:
		return conn, nil
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked):
		return nil, fmt.Errorf("NATS at %s refused the credentials (%w): check --nats-creds, or the user and password in --nats", c.hosts, err)
	default:
		return nil, fmt.Errorf("cannot connect to NATS at %s (%w): check that it runs, and the --nats flags", c.hosts, err)
	}
}

// NATS returns the connection that carries messages.
func (c *Conn) NATS() *nats.Conn { return c.nats }

// OnLoss implements bus.Lossy.
func (c *Conn) OnLoss(notice func()) (cancel func()) { return c.losses.OnLoss(notice) }

// Publish implements bus.Bus.
func (c *Conn) Publish(m bus.Message) error {
	if len(m.Data) > bus.MaxMessage {
		return fmt.Errorf("a message of %d bytes is too large: the limit is %d", len(m.Data), bus.MaxMessage)
	}
	err := c.nats.PublishRequest(m.Subject, m.Reply, m.Data)
	if errors.Is(err, nats.ErrMaxPayload) {
		err = c.offer(m)
	}
	if err != nil {
		return fmt.Errorf("publish to %s: %w", m.Subject, err)
	}
	return nil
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
