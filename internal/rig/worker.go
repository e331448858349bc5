package rig

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/actors/persistence"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// Worker is one simulated persist-worker.
type Worker struct {
	Name     string
	Endpoint *membus.Endpoint

	rig    *Rig
	worker assembly.Worker
}

// AddWorker starts a worker under a new name.
func (r *Rig) AddWorker() (_ *Worker, err error) {
	w := &Worker{Name: fmt.Sprint("worker-", r.number()), rig: r}
	w.Endpoint = r.Bus.Endpoint(w.Name)
	w.worker, err = persistence.Start(assembly.WorkerConfig{
		Bus: w.Endpoint, Subjects: messages.DefaultSubjects, Store: skewed{r.Database, r.Skew}, Name: w.Name, Logger: r.Logger.With("worker", w.Name),
	})
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.workers = append(r.workers, w)
	return w, nil
}

// Kill is kill -9: what the worker has taken may commit, but is not answered.
func (w *Worker) Kill() {
	w.Endpoint.Close()
	w.worker.Close()
	w.rig.mu.Lock()
	defer w.rig.mu.Unlock()
	w.rig.workers = slices.DeleteFunc(w.rig.workers, func(other *Worker) bool { return other == w })
}

// skewed is the database as a worker with a wrong clock uses it.
type skewed struct {
	*Database
	by time.Duration
}

func (s skewed) Apply(ctx context.Context, now time.Time, requests []*messages.StoreRequest) ([]store.Result, error) {
	return s.Database.Apply(ctx, now.Add(s.by), requests)
}

func (s skewed) Sweep(ctx context.Context, now time.Time) (actors []string, more bool, err error) {
	return s.Database.Sweep(ctx, now.Add(s.by))
}
