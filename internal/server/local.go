package server

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/node"
	"github.com/waystone-engine/waystone/internal/stats"
)

// local is a node of this process, with its own connections to NATS. There is one, unless the console adds more.
type local struct {
	options *options
	ports   *ports
	logger  hclog.Logger
	stats   *stats.Node
	conn    *natsbus.Conn
	node    *node.Node
	players http.Handler
	closers closers

	joined, draining atomic.Bool
	// life ends when the node is killed.
	life context.Context
	kill context.CancelCauseFunc
	// askToDrain closes asked.
	asked      chan struct{}
	askToDrain func()
	// outcome and hadPeers are set before stopped is closed. Then the node's last words go out, and gone is closed.
	outcome       error
	hadPeers      bool
	stopped, gone chan struct{}
}

var errKilled = errors.New("the node was killed from the console")

// startLocal joins a node to the cluster. The node runs its closers when it ends, or fails to start.
func (s *server) startLocal(ctx context.Context, o *options, p *ports, own closers) (_ *local, err error) {
	l := &local{
		options: o, ports: p, logger: s.logger.With("node", o.node), stats: stats.NewNode(), closers: own,
		asked: make(chan struct{}), stopped: make(chan struct{}), gone: make(chan struct{}),
	}
	l.askToDrain = sync.OnceFunc(func() { close(l.asked) })
	l.life, l.kill = context.WithCancelCause(context.Background())
	defer func() {
		if err != nil {
			l.closers.close()
		}
	}()

	conn, err := natsbus.Dial(s.nats, o.node, l.logger)
	if err != nil {
		return nil, err
	}
	l.conn = conn
	l.closers.add(conn.Close)
	config := node.Config{
		Game: s.game, Name: o.node, Subjects: o.subjects(), Bus: conn, Keys: s.keys, Succeeds: o.embedded() && o == s.options,
		Socket: p.udp, UDP: p.advertisedUDP, HTTP: p.advertisedURL,
		Login: o.login, Limits: o.limits, Recordings: s.recordings, Clock: time.Now, Stats: l.stats, Logger: l.logger,
	}
	if config.Members, config.Owners, err = conn.Buckets(ctx, config.Subjects); err != nil {
		return nil, err
	}
	publisher := monitor.Start(monitor.Config{
		Bus: conn, Subjects: config.Subjects, Node: o.node, Game: s.game.Name, Stats: l.stats, State: l.state,
	})
	l.closers.add(publisher.Close)
	if l.node, err = node.Start(ctx, config); err != nil {
		return nil, err
	}
	l.closers.add(l.node.Close)
	l.players = l.node.Players()
	l.joined.Store(true)
	l.stats.Ready.Set(1)

	service, err := admin.Serve(admin.Config{
		Client: admin.Client{NATS: conn.NATS(), Cluster: config.Subjects}, Name: o.node, Game: s.game, Node: l.node,
		Stats: l.stats, Reports: publisher.Reports, Drain: l.drain, Logger: l.logger,
	})
	if err != nil {
		return nil, err
	}
	l.closers.add(service.Close)
	_ = conn.Flush() // Whoever sees the node ready can ask it something. A reconnect renews the subscriptions.
	go l.run(publisher.Close)
	return l, nil
}

func (l *local) run(fallSilent func()) {
	context.AfterFunc(l.life, fallSilent)
	select {
	case <-l.asked:
		l.outcome = l.stopAsPlanned()
	case broken := <-l.conn.Broken():
		l.outcome = errors.Join(broken, l.stopAsPlanned())
	case <-l.life.Done():
	}
	if l.life.Err() != nil {
		fallSilent()
		l.node.Close()
		l.outcome = context.Cause(l.life)
	}
	close(l.stopped)
	l.closers.close()
	l.stats.Ready.Set(0)
	close(l.gone)
}

func (l *local) stopAsPlanned() error {
	l.draining.Store(true)
	member, absent := l.node.Cluster()
	ctx, cancel := context.WithTimeout(l.life, l.options.drainDelay+l.options.drainTimeout)
	defer cancel()
	err := l.node.Drain(ctx, l.options.drainDelay)
	if absent == nil {
		for _, other := range member.Members() {
			l.hadPeers = l.hadPeers || other.Name != l.options.node
		}
	}
	if err == nil {
		l.logger.Info("stopped, with everything saved")
	}
	return err
}

// drain returns when the node has stopped.
func (l *local) drain() error {
	l.askToDrain()
	<-l.stopped
	return l.outcome
}

func (l *local) state() monitor.State {
	switch {
	case l.draining.Load():
		return monitor.Draining
	case l.joined.Load() && l.node.Ready() == nil:
		return monitor.Ready
	}
	return monitor.Unready
}
