// Package worker owns the persist-worker program: its flags, and the order in which it starts and stops.
package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/actors/persistence"
	"github.com/waystone-engine/waystone/internal/adminhttp"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

const usage = `Usage: persist-worker --nats URL --store URL [flags]

Commits what a cluster's nodes save, and confirms it to them. A worker holds no
state, so run as many as you like against one database.`

type options struct {
	nats                        natsbus.Options
	store, admin, cluster, name string
}

// Run serves until the context ends, then answers the requests that it has taken.
func Run(ctx context.Context, args []string) error {
	o, logger, err := parse(args)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", o.admin)
	if err != nil {
		return fmt.Errorf("cannot serve --admin %q: %w", o.admin, err)
	}
	defer func() { _ = listener.Close() }() // The server may have closed it already.

	database, err := store.Open(ctx, o.store)
	if err != nil {
		if ctx.Err() != nil {
			return nil // It was told to stop, and has taken nothing.
		}
		return err
	}
	defer func() { _ = database.Close() }() // All that was confirmed is committed.
	if warning := database.Warning(); warning != "" {
		logger.Warn(warning)
	}

	conn, err := natsbus.Dial(o.nats, "persist-worker "+o.name, logger)
	if err != nil {
		return err
	}
	defer conn.Close()

	worker, err := persistence.Start(assembly.WorkerConfig{
		Bus: conn, Subjects: messages.Subjects(o.cluster), Store: database, Name: o.name, Logger: logger,
	})
	if err != nil {
		return err
	}
	server := cli.Serve(listener, adminhttp.Routes(func() error {
		if !conn.NATS().IsConnected() {
			return errors.New("NATS is not connected")
		}
		return worker.Ready()
	}, worker.Registry()), logger)
	defer func() { _ = server.Close() }() // Nothing on it is worth waiting for.

	logger.Info("ready", "worker", o.name, "store", database.String(), "admin", "http://"+listener.Addr().String())
	select {
	case <-ctx.Done():
	case err = <-conn.Broken():
	}
	logger.Info("stopping")
	worker.Close()
	return err
}

func parse(args []string) (options, hclog.Logger, error) {
	var o options
	flags := cli.NewFlags("persist-worker", usage)
	o.nats.Register(flags.FlagSet)
	flags.StringVar(&o.store, "store", "", "the database's `URL`: postgres://USER:PASSWORD@HOST/DATABASE or sqlite:PATH")
	flags.StringVar(&o.admin, "admin", "127.0.0.1:7782", "the `ADDR` of /healthz, /readyz, /metrics and /debug/pprof/")
	flags.StringVar(&o.cluster, "cluster", string(messages.DefaultSubjects), "the cluster's `NAME`, the first token of its subjects")
	flags.StringVar(&o.name, "name", hostLabel(), "this worker's `NAME` in subjects and logs")
	if err := flags.Parse(args); err != nil {
		return o, nil, err
	}
	err := cmp.Or(bus.CheckName("cluster", o.cluster), bus.CheckName("worker", o.name))
	switch {
	case err != nil:
		err = cli.Usagef("%w", err)
	case len(flags.Args()) > 0:
		// The argument is not quoted: it may be a URL with a password.
		err = cli.Usagef("persist-worker takes only flags: see `persist-worker --help`")
	case o.nats.URL == "":
		err = cli.Usagef("--nats is missing: give the URL of the cluster's NATS, such as nats://127.0.0.1:4222")
	case o.store == "":
		err = cli.Usagef("--store is missing: give postgres://USER:PASSWORD@HOST/DATABASE or sqlite:PATH")
	case o.store == store.Memory:
		err = cli.Usagef("--store %s would lose what it confirms: name a file", store.Memory)
	case o.admin == "":
		err = cli.Usagef("--admin is empty: give an address, such as 127.0.0.1:7782")
	}
	return o, flags.Logger(), err
}

func hostLabel() string {
	host, err := os.Hostname()
	if err != nil {
		return "worker"
	}
	label, _, _ := strings.Cut(host, ".")
	return label
}
