package assembly

import (
	"context"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// Store is what a worker needs of a database. *store.Store describes the methods.
type Store interface {
	Apply(ctx context.Context, now time.Time, requests []*messages.StoreRequest) ([]store.Result, error)
	Sweep(ctx context.Context, now time.Time) (actors []string, more bool, err error)
	Backlog(ctx context.Context, now time.Time) (store.Backlog, error)
	Prune(ctx context.Context, now time.Time) (more bool, err error)
}

// WorkerConfig is what a worker runs on. The caller closes Bus and Store, after the worker.
type WorkerConfig struct {
	Bus      bus.Bus
	Subjects messages.Subjects
	Store    Store
	// Name is the last token of the worker's monitor subject.
	Name string
	// Logger may be nil.
	Logger hclog.Logger
}

// Worker is a running persistence worker.
type Worker interface {
	// Registry holds the worker's metrics, whose names start with "waystone_worker_".
	Registry() *prometheus.Registry
	// Ready says why the worker cannot commit, if it cannot. It does not wait for the database.
	Ready() error
	// Close takes no more requests, and answers those that it took. If the database fails meanwhile, the
	// rest are answered with that error.
	Close()
}
