package server

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/actors/persistence"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/bus/natsbus/embedded"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/store"
)

// services are what a node runs for itself when it has no --nats.
type services struct {
	keys *keys.Ring
	nats *embedded.Server
	// conn is the worker's and the console's, and outlasts every node of the process.
	conn     *natsbus.Conn
	worker   assembly.Worker
	database string
}

func startServices(ctx context.Context, o *options, logger hclog.Logger, closers *closers) (*services, error) {
	if err := lockFolder(o.data, closers); err != nil {
		return nil, err
	}
	s := &services{database: filepath.Join(o.data, "world.db")}
	load := keys.Load
	if o.keyFile == "" {
		load = keys.LoadOrCreate
	}
	var err error
	if s.keys, err = load(cmp.Or(o.keyFile, filepath.Join(o.data, "key"))); err != nil {
		return nil, err
	}
	database, err := store.Open(ctx, "sqlite:"+s.database)
	if err != nil {
		return nil, err
	}
	closers.add(func() { database.Close() })
	if s.nats, err = embedded.Start(o.natsListen, filepath.Join(o.data, "nats"), logger.Named("nats")); err != nil {
		return nil, err
	}
	closers.add(s.nats.Close)
	if s.conn, err = natsbus.Dial(s.nats.Options(), o.node+" worker", logger); err != nil {
		return nil, err
	}
	closers.add(s.conn.Close)
	s.worker, err = persistence.Start(assembly.WorkerConfig{
		Bus: s.conn, Subjects: o.subjects(), Store: database, Name: o.node, Logger: logger.Named("worker"),
	})
	if err != nil {
		return nil, err
	}
	closers.add(s.worker.Close)
	return s, nil
}

// lockFolder holds a lock that the system gives up when the process dies.
func lockFolder(dir string, closers *closers) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("--data: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return fmt.Errorf("--data: %w", err)
	case !locked:
		return fmt.Errorf("another node is using the data folder %s: stop it, give this one another --data, or join it with --nats", dir)
	}
	closers.add(func() { _ = lock.Close() }) // Exiting gives it up too.
	return nil
}
