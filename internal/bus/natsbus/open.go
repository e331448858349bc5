package natsbus

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

// errCodeNotClustered is how a lone server refuses replicas.
const errCodeNotClustered jetstream.ErrorCode = 10074

var errUnfit = errors.New("delete it, and a node makes it afresh")

// Buckets opens a cluster's two buckets, CLUSTER_members and CLUSTER_owners, and makes them if they
// are missing, now or later. They last as long as the Conn.
func (c *Conn) Buckets(ctx context.Context, cluster messages.Subjects) (members, owners bus.Bucket, err error) {
	if err := bus.CheckName("cluster", string(cluster)); err != nil {
		return nil, nil, err
	}
	control, err := c.controlConn()
	if err != nil {
		return nil, nil, err
	}
	js, err := jetstream.New(control)
	if err != nil {
		return nil, nil, err
	}
	s := &shelf{conn: c, js: js, names: []string{string(cluster) + "_members", string(cluster) + "_owners"}}
	opened, err := s.awaitOpen(ctx)
	if err != nil {
		return nil, nil, err
	}
	return &bucket{s, opened[0]}, &bucket{s, opened[1]}, nil
}

func (c *Conn) controlConn() (conn *nats.Conn, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() != nil {
		return nil, nats.ErrConnectionClosed
	}
	if c.control == nil {
		c.control, err = c.connect("buckets")
	}
	return c.control, err
}

// shelf keeps a cluster's buckets in existence.
type shelf struct {
	conn      *Conn
	js        jetstream.JetStream
	names     []string
	repairing atomic.Bool
}

func (s *shelf) awaitOpen(ctx context.Context) ([]jetstream.KeyValue, error) {
	ctx, cancel := context.WithTimeout(ctx, electionWait)
	defer cancel()
	var cause error
	for {
		opened, err := s.open(ctx)
		if err == nil {
			err = s.inspect(ctx)
		}
		if err == nil {
			return opened, nil
		}
		if lasting := s.explain(err); lasting != nil {
			return nil, lasting
		}
		if cause == nil {
			s.conn.logger.Info("waiting for JetStream", "error", err)
		}
		if cause == nil || ctx.Err() == nil {
			cause = err
		}
		select {
		case <-time.After(openRetry):
		case <-ctx.Done():
			return nil, fmt.Errorf("JetStream at %s is not ready (%w): a NATS cluster needs JetStream on %d servers, and this user may need permissions",
				s.conn.hosts, cause, replicas)
		}
	}
}

// explain returns an error for a failure that waiting will not mend.
func (s *shelf) explain(err error) error {
	alone := s.js.Conn().IsConnected() && s.js.Conn().ConnectedClusterName() == ""
	switch {
	case errors.Is(err, errUnfit):
		return err
	case errors.Is(err, jetstream.ErrJetStreamNotEnabled) && alone, errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Errorf("NATS at %s has no JetStream: start it with --jetstream, and enable JetStream for this account", s.conn.hosts)
	case errors.Is(err, jetstream.ErrLimitMarkerTTLNotSupported):
		return fmt.Errorf("NATS at %s is version %s: use 2.11 or later", s.conn.hosts, s.js.Conn().ConnectedServerVersion())
	}
	return nil
}

func (s *shelf) open(ctx context.Context) ([]jetstream.KeyValue, error) {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	if _, err := s.js.AccountInfo(ctx); err != nil {
		return nil, err
	}
	var opened []jetstream.KeyValue
	for _, name := range s.names {
		kv, err := s.js.KeyValue(ctx, name)
		if errors.Is(err, jetstream.ErrBucketNotFound) {
			kv, err = s.create(ctx, name)
		}
		if err != nil {
			return nil, fmt.Errorf("bucket %s: %w", name, err)
		}
		opened = append(opened, kv)
	}
	return opened, nil
}

func (s *shelf) create(ctx context.Context, name string) (jetstream.KeyValue, error) {
	config := jetstream.KeyValueConfig{Bucket: name, Storage: jetstream.FileStorage, Replicas: replicas, LimitMarkerTTL: markerLife}
	kv, err := s.js.CreateKeyValue(ctx, config)
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok && refusal.ErrorCode == errCodeNotClustered {
		config.Replicas = 1
		return s.js.CreateKeyValue(ctx, config)
	}
	return kv, err
}

// inspect checks buckets that an operator may have made by hand, or that a lone server once held.
func (s *shelf) inspect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	for _, name := range s.names {
		stream, err := s.js.Stream(ctx, streamPrefix+name)
		if err != nil {
			return fmt.Errorf("bucket %s: %w", name, err)
		}
		switch config := stream.CachedInfo().Config; {
		case !config.AllowMsgTTL || !config.AllowDirect:
			return fmt.Errorf("bucket %s does not allow both per-key TTLs and direct gets: %w", name, errUnfit)
		case config.MaxAge != 0:
			return fmt.Errorf("bucket %s lets its keys expire after %v: %w", name, config.MaxAge, errUnfit)
		case config.Replicas < replicas && s.js.Conn().ConnectedClusterName() != "":
			s.conn.logger.Warn("a bucket has too few replicas to outlast a NATS server", "bucket", name, "replicas", config.Replicas, "want", replicas)
		}
	}
	return nil
}

// repair makes the buckets again if NATS has lost them. It does not hold up its caller, who retries.
func (s *shelf) repair() {
	if !s.js.Conn().IsConnected() || s.repairing.Swap(true) {
		return
	}
	go func() {
		if _, err := s.open(s.conn.life); err != nil {
			s.conn.logger.Debug("cannot open the buckets", "error", err)
		}
		time.AfterFunc(openRetry, func() { s.repairing.Store(false) })
	}()
}
