// Package persistence owns the worker that stands between nodes and the database. It takes requests
// from a queue group, commits them in batches, answers only after the commit, and wakes the
// recipients of due posts. A worker holds nothing that a sender will not repeat.
package persistence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// queueGroup is shared by a cluster's workers, so that each request reaches one of them.
const queueGroup = "workers"

// worker implements assembly.Worker, which describes its methods.
type worker struct {
	config  assembly.WorkerConfig
	figures *figures
	health  *health

	system        *actor.ActorSystem
	pages, actors []*actor.PID
	unsubscribe   func()

	// intake is held while a request is passed to a lane, so that none follows the lane's last message.
	intake sync.Mutex
	// closing ends when Close begins.
	closing    context.Context
	beginClose context.CancelFunc
	running    sync.WaitGroup
	closeOnce  sync.Once
}

// Start joins the queue group and serves until Close.
func Start(config assembly.WorkerConfig) (assembly.Worker, error) {
	if err := cmp.Or(bus.CheckName("cluster", string(config.Subjects)), bus.CheckName("worker", config.Name)); err != nil {
		return nil, err
	}
	if config.Logger == nil {
		config.Logger = hclog.NewNullLogger()
	}
	w := &worker{config: config, figures: newFigures(), health: newHealth(config.Logger), unsubscribe: func() {}}
	w.closing, w.beginClose = context.WithCancel(context.Background())
	w.system = mailbox.NewSystem(cli.Slog(config.Logger))
	w.pages, w.actors = w.spawnLanes(pageLanes, pageBatch), w.spawnLanes(actorLanes, actorBatch)

	unsubscribe, err := config.Bus.Subscribe(config.Subjects.Store(), queueGroup, w.take)
	if err != nil {
		w.Close()
		return nil, fmt.Errorf("subscribe to %s: %w", config.Subjects.Store(), err)
	}
	w.unsubscribe = unsubscribe
	w.running.Go(w.sweepUntilClosed)
	w.running.Go(w.reportUntilClosed)
	return w, nil
}

// take passes a request to its lane. Requests for the same rows share a lane, so lanes do not wait
// for each other's locks.
func (w *worker) take(message bus.Message) {
	request := &messages.StoreRequest{}
	if err := proto.Unmarshal(message.Data, request); err != nil {
		w.drop(dropMalformed)
		return
	}
	lanes := w.actors
	if request.GetWritePages() != nil {
		lanes = w.pages
	}
	lane := lanes[crc32.ChecksumIEEE([]byte(store.Key(request)))%uint32(len(lanes))]

	w.intake.Lock()
	defer w.intake.Unlock()
	switch size := len(message.Data); {
	case w.closing.Err() != nil:
		w.drop(dropClosing)
	case w.figures.queued.Load() >= maxQueued || w.figures.queuedBytes.Load()+int64(size) > maxQueuedBytes:
		w.drop(dropFull)
	default:
		w.figures.queue(1, size)
		w.system.Root.Send(lane, &task{request: request, replyTo: message.Reply, size: size, arrived: time.Now()})
	}
}

func (w *worker) drop(reason dropReason) {
	w.figures.dropped[reason].Add(1)
	w.health.dropped(reason)
}

// publish sends a message that may be lost: requests are repeated, and wake-ups are swept again.
func (w *worker) publish(subject string, message proto.Message) {
	data, err := proto.Marshal(message)
	if err == nil {
		err = w.config.Bus.Publish(bus.Message{Subject: subject, Data: data})
	}
	if err != nil {
		w.figures.errors.Add(1)
		w.health.unsent(err)
	}
}

func (w *worker) Registry() *prometheus.Registry { return w.figures.registry }

func (w *worker) Ready() error {
	if w.closing.Err() != nil {
		return errors.New("the worker is stopping")
	}
	return w.health.err()
}

func (w *worker) Close() {
	w.closeOnce.Do(func() {
		w.unsubscribe()
		w.intake.Lock()
		w.beginClose()
		w.intake.Unlock()
		for _, lane := range slices.Concat(w.pages, w.actors) {
			w.system.Root.Send(lane, finish{})
		}
		w.running.Wait()
		w.system.Shutdown()
	})
}

// rest waits for a time, and returns false at once if the worker is closing.
func (w *worker) rest(duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-w.closing.Done():
		return false
	}
}
