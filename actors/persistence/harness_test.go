package persistence

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

const subjects = messages.Subjects("test")

var errDown = errors.New("the disk is on fire")

// harness surrounds a worker: it is its bus, its log, and a database that can be slow or fail.
type harness struct {
	*testing.T
	*store.Store
	worker assembly.Worker

	mu        sync.Mutex
	deliver   func(bus.Message)
	published map[string][][]byte
	log       strings.Builder
	faults    faults
	batches   int
}

type faults struct {
	// delay is how long a commit takes.
	delay time.Duration
	// down fails everything; full fails only writes; lost fails a commit after it has landed.
	down, full, lost bool
}

func run(t *testing.T, story func(*harness)) {
	synctest.Test(t, func(t *testing.T) {
		database, err := store.Open(t.Context(), store.Memory)
		if err != nil {
			t.Fatal(err)
		}
		defer database.Close()
		h := &harness{T: t, Store: database, published: map[string][][]byte{}}
		h.worker, err = Start(assembly.WorkerConfig{Bus: h, Subjects: subjects, Store: h, Name: "w1", Logger: hclog.New(&hclog.LoggerOptions{Output: h})})
		if err != nil {
			t.Fatal(err)
		}
		defer h.worker.Close()
		synctest.Wait()
		story(h)
	})
}

func (h *harness) Write(line []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.log.Write(line)
}

func (h *harness) Publish(message bus.Message) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.published[message.Subject] = append(h.published[message.Subject], message.Data)
	return nil
}

func (h *harness) Subscribe(subject, queue string, handle func(bus.Message)) (func(), error) {
	if subject != subjects.Store() || queue == "" {
		h.Errorf("the worker subscribed to %q in queue %q", subject, queue)
	}
	h.deliver = handle
	return func() {}, nil
}

func (h *harness) set(faults faults) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = faults
}

func (h *harness) Apply(ctx context.Context, now time.Time, requests []*messages.StoreRequest) ([]store.Result, error) {
	h.mu.Lock()
	faults := h.faults
	h.batches++
	h.mu.Unlock()
	select {
	case <-time.After(faults.delay):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if faults.down || faults.full {
		return nil, errDown
	}
	results, err := h.Store.Apply(ctx, now, requests)
	if faults.lost {
		return results, errDown
	}
	return results, err
}

func (h *harness) Sweep(ctx context.Context, now time.Time) ([]string, bool, error) {
	h.mu.Lock()
	down := h.faults.down
	h.mu.Unlock()
	if down {
		return nil, false, errDown
	}
	return h.Store.Sweep(ctx, now)
}

func (h *harness) send(request *messages.StoreRequest) {
	data, err := proto.Marshal(request)
	if err != nil {
		h.Fatal(err)
	}
	h.deliver(bus.Message{Subject: subjects.Store(), Reply: "replies", Data: data})
}

// take returns what has been published on a subject since the last call.
func (h *harness) take(subject string) [][]byte {
	synctest.Wait()
	h.mu.Lock()
	defer h.mu.Unlock()
	defer delete(h.published, subject)
	return h.published[subject]
}

// outcomes counts the replies since the last call.
func (h *harness) outcomes() (confirmed, failed int) {
	for _, data := range h.take("replies") {
		var reply messages.StoreReply
		if err := proto.Unmarshal(data, &reply); err != nil || reply.GetReplyTo() != "asker" || reply.GetBody() == nil {
			h.Fatalf("bad reply %v: %v", &reply, err)
		}
		if reply.GetError() == "" {
			confirmed++
		} else {
			failed++
		}
	}
	return confirmed, failed
}

func (h *harness) expect(confirmed, failed int) {
	h.Helper()
	if gotConfirmed, gotFailed := h.outcomes(); gotConfirmed != confirmed || gotFailed != failed {
		h.Errorf("%d confirmed and %d failed, want %d and %d", gotConfirmed, gotFailed, confirmed, failed)
	}
}

func (h *harness) woken() (actors []string) {
	for _, data := range h.take(subjects.Wake()) {
		var wake messages.Wake
		if err := proto.Unmarshal(data, &wake); err != nil || len(wake.GetActors()) > 512 {
			h.Fatalf("bad wake-up of %d actors: %v", len(wake.GetActors()), err)
		}
		actors = append(actors, wake.GetActors()...)
	}
	return actors
}

func (h *harness) lastReport() (fields map[string]any) {
	reports := h.take(subjects.MonitorWorker("w1"))
	if err := json.Unmarshal(reports[len(reports)-1], &fields); err != nil {
		h.Fatal(err)
	}
	return fields
}

// metric returns the value of a counter or a gauge, summed over its labels.
func (h *harness) metric(name string) (sum float64) {
	families, err := h.worker.Registry().Gather()
	if err != nil {
		h.Fatal(err)
	}
	for _, family := range families {
		if family.GetName() == "waystone_worker_"+name {
			for _, metric := range family.GetMetric() {
				sum += metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
			}
		}
	}
	return sum
}

func (h *harness) logged(text string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return strings.Count(h.log.String(), text)
}

func (h *harness) commits() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.batches
}

func write(character string, page uint32) *messages.StoreRequest {
	return &messages.StoreRequest{ReplyTo: "asker", Body: &messages.StoreRequest_WritePages{WritePages: &messages.WritePages{
		Character: character, Pages: []*messages.Page{{Scene: "wilds", Index: page, Bits: 1}},
	}}}
}

func load(actor string) *messages.StoreRequest {
	return &messages.StoreRequest{ReplyTo: "asker", Body: &messages.StoreRequest_Load{Load: &messages.Load{Actor: actor, Token: "t"}}}
}

func save(save *messages.Save) *messages.StoreRequest {
	return &messages.StoreRequest{ReplyTo: "asker", Body: &messages.StoreRequest_Save{Save: save}}
}
