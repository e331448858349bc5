// Package server is the process around a node: its flags, its sockets, its monitoring and console,
// and without --nats, the NATS server and persistence worker that it runs for itself.
package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/waystone-engine/waystone/internal/adminhttp"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/console"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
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
	options *options
	game    *script.Game
	logger  hclog.Logger

	services   *services // nil with --nats
	nats       natsbus.Options
	keys       *keys.Ring
	recordings *replay.Folder

	ports    *ports
	admin    net.Listener
	fleet    fleet
	console  *console.Console
	controls *controls // nil with --nats
	closers  closers
}

// Run runs a node of a game until the context ends, and then drains it. An operator's drain ends it too.
func Run(ctx context.Context, game *script.Game, args []string) error {
	o, flags, err := parseOptions(args)
	if err != nil {
		return err
	}
	ctx, finish := context.WithCancel(ctx)
	defer finish()
	s := &server{options: o, game: game, logger: flags.Logger(), nats: o.nats, fleet: fleet{finish: finish}}
	defer s.closers.close()
	if err := s.start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil // It was told to stop, and has taken nothing.
		}
		return err
	}
	s.greet()

	<-ctx.Done()
	if s.controls != nil {
		s.controls.close()
	}
	return s.fleet.drain()
}

func (s *server) start(ctx context.Context) (err error) {
	o := s.options
	if s.ports, err = listen(o, &s.closers); err != nil {
		return err
	}
	if s.admin, err = listenTCP("--admin", o.admin, &s.closers); err != nil {
		return err
	}
	logger := s.logger.With("node", o.node)
	if o.embedded() {
		if s.services, err = startServices(ctx, o, logger, &s.closers); err != nil {
			return err
		}
		s.keys, s.nats = s.services.keys, s.services.nats.Options()
		s.controls = &controls{server: s, crowd: s.newCrowd()}
		// It opens before the node starts, so that its log has the node's first events.
		if err := s.openConsole(s.services.conn, s.controls); err != nil {
			return err
		}
	} else if s.keys, err = keys.Load(o.keyFile); err != nil {
		return err
	}
	if o.record != "" {
		if s.recordings, err = replay.OpenFolder(o.record, logger); err != nil {
			return fmt.Errorf("--record: %w", err)
		}
		s.closers.add(s.recordings.Wait)
	}
	first, err := s.startLocal(ctx, o, s.ports, nil)
	if err != nil {
		return err
	}
	s.fleet.add(first)
	if !o.embedded() {
		if err := s.openConsole(first.conn, nil); err != nil {
			return errors.Join(err, s.fleet.drain())
		}
	}
	s.serve(first)
	return nil
}

func (s *server) openConsole(conn *natsbus.Conn, buttons console.Controls) (err error) {
	s.console, err = console.New(console.Config{Bus: conn, Cluster: s.options.subjects(), Controls: buttons, Loopback: isLoopback(s.options.admin)})
	if err == nil {
		s.closers.add(s.console.Close)
	}
	return err
}

func (s *server) serve(first *local) {
	gatherers := []prometheus.Gatherer{first.stats.Registry}
	if s.services != nil {
		gatherers = append(gatherers, s.services.worker.Registry())
	}
	routes := adminhttp.Routes(s.fleet.ready, gatherers...)
	s.console.Mount(routes)
	players, admin := cli.Serve(s.ports.players, &s.fleet, first.logger), cli.Serve(s.admin, routes, first.logger)
	s.closers.add(func() { _, _ = players.Close(), admin.Close() }) // The process is ending.
}

func (s *server) greet() {
	o, game, p, adminURL := s.options, s.game, s.ports, "http://"+s.admin.Addr().String()
	logger := s.logger.With("node", o.node)
	logger.Info("ready", "game", game.Name, "udp", p.udp.Addr().String(), "http", p.playersURL, "admin", adminURL, "guests", o.login.Guests)
	if !o.login.Guests && o.login.JWKSURL == "" && o.login.JWTSecretFile == "" && game.Authenticate == nil {
		logger.Warn("nobody can log in: pass --guests, or set up tokens as docs/logins.md describes")
	}
	if s.services == nil {
		return
	}
	text := fmt.Sprintf("\n%s is running.\n\n", game.Name)
	if game.Page != nil {
		text += fmt.Sprintf("  Play         %s\n", p.playersURL)
	}
	text += fmt.Sprintf("  Watch        %s\n  Add bots     go run ./cmd/bots --url %s --count 100\n  NATS         %s\n  Saved in     %s\n\nCtrl-C saves everything and stops.\n\n",
		adminURL, p.playersURL, s.services.nats.URL(), s.services.database)
	_, _ = os.Stdout.WriteString(text) // The log has the addresses too.
}
