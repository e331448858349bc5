package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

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
		Bus: w.Endpoint, Subjects: messages.DefaultSubjects, Store: r.Database, Name: w.Name, Logger: r.Logger.With("worker", w.Name),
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

// Fault is what goes wrong with one batch of requests. The zero value is nothing.
type Fault struct {
	// Delay comes before the commit.
	Delay time.Duration
	// Before fails the batch with no commit, and After fails it although it has committed.
	Before, After bool
}

// Database is the workers' store, with faults.
type Database struct {
	*store.Store
	faults atomic.Pointer[func([]*messages.StoreRequest) Fault]
}

var errDatabase = errors.New("the database has failed")

// SetFaults has a function judge each batch from now on, on the workers' goroutines. Nil removes it.
func (d *Database) SetFaults(judge func([]*messages.StoreRequest) Fault) { d.faults.Store(&judge) }

// SetDown makes every request fail, or none.
func (d *Database) SetDown(down bool) {
	d.SetFaults(func([]*messages.StoreRequest) Fault { return Fault{Before: down} })
}

// Apply implements assembly.Store.
func (d *Database) Apply(ctx context.Context, now time.Time, requests []*messages.StoreRequest) ([]store.Result, error) {
	var fault Fault
	if judge := d.faults.Load(); judge != nil && *judge != nil {
		fault = (*judge)(requests)
	}
	if time.Sleep(fault.Delay); fault.Before {
		return nil, errDatabase
	}
	results, err := d.Store.Apply(ctx, now, requests)
	if fault.After {
		return nil, errDatabase
	}
	return results, err
}

// Saved reads the game's state of an actor as the database has it, and reports whether it has any.
func (d *Database) Saved(actor string, into proto.Message) (found bool, err error) {
	contents, err := d.Contents(context.Background())
	if err != nil {
		return false, err
	}
	record := &messages.Record{}
	if err := proto.Unmarshal(contents.Records[actor], record); err != nil {
		return false, err
	}
	return record.GetScript() != nil, proto.Unmarshal(record.GetScript().GetState(), into)
}
