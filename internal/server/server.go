// Package server is the process around a node: its flags, its sockets, and without --nats, the
// NATS server and persistence worker that it runs for itself.
package server

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/waystone-engine/waystone/internal/adminhttp"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/node"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// closers undoes a start-up, in reverse.
type closers []func()

func (c *closers) add(closer func()) { *c = append(*c, closer) }

func (c *closers) close() {
	for _, closer := range slices.Backward(*c) {
		closer()
	}
}

type server struct {
	options   *options
	logger    hclog.Logger
	listeners *listeners
	services  *services // nil with --nats
	conn      *natsbus.Conn
	config    node.Config
	node      *node.Node
	closers   closers
}

// Run runs a node of a game until the context ends, and then drains it.
func Run(ctx context.Context, game *script.Game, args []string) error {
	o, flags, err := parseOptions(args)
	if err != nil {
		return err
	}
	s := &server{options: o, logger: flags.Logger().With("node", o.node)}
	defer s.closers.close()
	if err := s.start(ctx, game); err != nil {
		return err
	}
	s.serve()
	s.greet(game)
	<-ctx.Done()

	s.logger.Info("draining")
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), o.drainDelay+o.drainTimeout)
	defer cancel()
	if err := s.node.Drain(drain, o.drainDelay); err != nil {
		return err
	}
	s.logger.Info("stopped, with everything saved")
	return nil
}

func (s *server) start(ctx context.Context, game *script.Game) (err error) {
	o := s.options
	if s.listeners, err = listen(o, &s.closers); err != nil {
		return err
	}
	s.config = node.Config{
		Game: game, Name: o.node, Subjects: messages.Subjects(o.cluster), Succeeds: o.embedded(),
		Socket: s.listeners.udp, UDP: s.listeners.advertisedUDP, HTTP: s.listeners.advertisedURL,
		Login: o.login, Limits: o.limits, Stats: stats.NewNode(), Logger: s.logger,
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	if o.record != "" {
		if s.config.Recordings, err = replay.OpenFolder(o.record, s.logger); err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		s.closers.add(s.config.Recordings.Wait)
	}
	if s.node, err = node.Start(ctx, s.config); err != nil {
		return err
	}
	s.closers.add(s.node.Close)
	return nil
}

// connect gets the keys, the bus and the buckets, from the embedded services or from outside.
func (s *server) connect(ctx context.Context) (err error) {
	o, nats := s.options, s.options.nats
	if o.embedded() {
		if s.services, err = startServices(ctx, o, s.logger, &s.closers); err != nil {
			return err
		}
		s.config.Keys, nats = s.services.keys, s.services.nats.Options()
	} else if s.config.Keys, err = keys.Load(o.keyFile); err != nil {
		return err
	}
	if s.conn, err = natsbus.Dial(nats, o.node, s.logger); err != nil {
		return err
	}
	s.closers.add(s.conn.Close)
	s.config.Bus = s.conn
	s.config.Members, s.config.Owners, err = s.conn.Buckets(ctx, s.config.Subjects)
	return err
}

func (s *server) serve() {
	gatherers := []prometheus.Gatherer{s.config.Stats.Registry}
	if s.services != nil {
		gatherers = append(gatherers, s.services.worker.Registry())
	}
	players := cli.Serve(s.listeners.players, s.node.Players(), s.logger)
	admin := cli.Serve(s.listeners.admin, adminhttp.Routes(s.node.Ready, gatherers...), s.logger)
	s.closers.add(func() { _, _ = players.Close(), admin.Close() }) // The process is ending.
}

func (s *server) greet(game *script.Game) {
	l, adminURL := s.listeners, "http://"+s.listeners.admin.Addr().String()
	s.logger.Info("ready", "game", game.Name, "udp", l.udp.Addr().String(), "http", l.playersURL, "admin", adminURL, "guests", s.options.login.Guests)
	if login := s.options.login; !login.Guests && login.JWKSURL == "" && login.JWTSecretFile == "" && game.Authenticate == nil {
		s.logger.Warn("nobody can log in: pass --guests, or set up tokens as docs/logins.md describes")
	}
	if s.services == nil {
		return
	}
	text := fmt.Sprintf("\n%s is running.\n\n", game.Name)
	if game.Page != nil {
		text += fmt.Sprintf("  Play         %s\n", l.playersURL)
	}
	text += fmt.Sprintf("  Watch        %s\n  Add bots     go run ./cmd/bots --url %s --count 100\n  NATS         %s\n  Saved in     %s\n\nCtrl-C saves everything and stops.\n\n",
		adminURL, l.playersURL, s.services.nats.URL(), s.services.database)
	_, _ = os.Stdout.WriteString(text) // The log has the addresses too.
}
