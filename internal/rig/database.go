package rig

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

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
	// Witness, if it is set before the first worker starts, sees each request and its reply in the order of the commits.
	Witness func(*messages.StoreRequest, *messages.StoreReply)

	faults atomic.Pointer[func([]*messages.StoreRequest) Fault]
	// turn is a lock for which virtual time can wait.
	turn chan struct{}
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
	d.turn <- struct{}{}
	defer func() { <-d.turn }()
	results, err := d.Store.Apply(ctx, now, requests)
	for i := 0; d.Witness != nil && i < len(results); i++ {
		d.Witness(requests[i], results[i].Reply)
	}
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
