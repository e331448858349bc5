package natsbus

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
)

// Dial connects to NATS under a name, which its monitoring shows.
func Dial(options Options, name string, logger hclog.Logger) (*Conn, error) {
	hosts, err := options.hosts()
	if err != nil {
		return nil, err
	}
	c := &Conn{options: options, name: name, hosts: hosts, logger: logger, broken: make(chan error, 1)}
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
		nats.SyncQueueLen(syncQueue),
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
		nats.ClosedHandler(func(conn *nats.Conn) {
			c.logger.Error("NATS ended the connection for good: restart this process", "for", purpose, "error", conn.LastError())
			select {
			case c.broken <- fmt.Errorf("NATS at %s ended the connection for good: %w", c.hosts, conn.LastError()):
			default:
			}
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			c.complaints.Do(func() { c.logger.Error("NATS reports an error", "for", purpose, "error", err) })
			if errors.Is(err, nats.ErrSlowConsumer) {
				c.losses.Report()
			}
		}),
	)...)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case err == nil:
		return conn, nil
	case untrusted:
		return nil, fmt.Errorf("NATS at %s has a certificate that is not trusted (%w): check --nats-ca, and the host in --nats", c.hosts, err)
	case errors.Is(err, nats.ErrAuthorization), errors.Is(err, nats.ErrAuthExpired), errors.Is(err, nats.ErrAuthRevoked):
		return nil, fmt.Errorf("NATS at %s refused the credentials (%w): check --nats-creds, or the user and password in --nats", c.hosts, err)
	default:
		return nil, fmt.Errorf("cannot connect to NATS at %s (%w): check that it runs, and the --nats flags", c.hosts, err)
	}
}
