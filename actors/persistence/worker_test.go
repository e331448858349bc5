package persistence

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

func TestALoneRequestWaitsOnlyForItsCommit(t *testing.T) {
	run(t, func(h *harness) {
		h.set(faults{delay: time.Millisecond})
		h.send(write("ada", 0))
		time.Sleep(time.Millisecond - 1)
		h.expect(0, 0)
		time.Sleep(time.Nanosecond)
		h.expect(1, 0)
	})
}

func TestABurstSharesCommitsAndABadRequestFailsAlone(t *testing.T) {
	run(t, func(h *harness) {
		h.set(faults{delay: time.Millisecond})
		for i := range 500 {
			h.send(write(fmt.Sprint("bot-", i), 0))
			h.send(load(fmt.Sprint("bot-", i)))
			if i%100 == 0 {
				h.send(write("ada", 16))
			}
		}
		time.Sleep(2 * time.Millisecond)
		h.expect(1000, 5)
		if h.commits() > 2*(pageLanes+actorLanes) || h.logged("a request failed") != 1 || h.worker.Ready() != nil {
			h.Errorf("%d commits, %d log lines, ready: %v", h.commits(), h.logged("a request failed"), h.worker.Ready())
		}
	})
}

func TestACommitOfUnknownOutcomeIsNotConfirmedUntilItIsRepeated(t *testing.T) {
	run(t, func(h *harness) {
		h.set(faults{lost: true})
		h.send(write("ada", 0))
		h.expect(0, 1)
		h.set(faults{})
		h.send(write("ada", 0))
		time.Sleep(firstPause)
		h.expect(1, 0)
	})
}

func TestAnOutageCausesNoStormAndEndsByItself(t *testing.T) {
	for name, fault := range map[string]faults{"down": {down: true}, "full": {full: true}} {
		t.Run(name, func(t *testing.T) {
			run(t, func(h *harness) {
				h.set(fault)
				for range 3000 {
					h.send(write("ada", 0))
					time.Sleep(10 * time.Millisecond)
					if h.worker.Ready() == nil {
						h.Fatal("the worker is ready during an outage")
					}
				}
				if confirmed, _ := h.outcomes(); confirmed > 0 || h.commits() > 40 || h.logged("\n") > 5 || h.logged(errDown.Error()) == 0 {
					h.Errorf("in 30 s: %d confirmed, %d commits, %d log lines", confirmed, h.commits(), h.logged("\n"))
				}

				h.set(faults{})
				h.send(write("ada", 0))
				time.Sleep(maxPause)
				if confirmed, _ := h.outcomes(); confirmed == 0 || h.worker.Ready() != nil || h.logged("the database is back") != 1 {
					h.Errorf("afterwards: %d confirmed, ready: %v", confirmed, h.worker.Ready())
				}
			})
		})
	}
}

func TestAnIdleWorkerNoticesAnOutage(t *testing.T) {
	run(t, func(h *harness) {
		for _, down := range []bool{true, false} {
			h.set(faults{down: down})
			time.Sleep(sweepInterval + 1)
			if err := h.worker.Ready(); (err != nil) != down {
				h.Errorf("down: %v, ready: %v", down, err)
			}
		}
	})
}

func TestAHungDatabaseCannotFillTheWorker(t *testing.T) {
	for name, flood := range map[string]struct {
		request *messages.StoreRequest
		held    float64
	}{
		"count": {write("ada", 0), maxQueued},
		"bytes": {save(&messages.Save{Actor: "ada", Record: make([]byte, maxQueuedBytes/8-100)}), 8},
	} {
		t.Run(name, func(t *testing.T) {
			run(t, func(h *harness) {
				h.set(faults{delay: time.Hour})
				for range int(flood.held) + 3 {
					h.send(flood.request)
				}
				if depth, dropped := h.metric("queue_depth"), h.metric("requests_dropped_total"); depth != flood.held || dropped != 3 {
					h.Errorf("%v held and %v dropped, want %v and 3", depth, dropped, flood.held)
				}
				time.Sleep(storeTimeout + maxPause)
				h.expect(0, 1)
				if depth := h.metric("queue_depth"); depth != 0 {
					h.Errorf("%v stale requests are still held", depth)
				}
			})
		})
	}
}

func TestCloseAnswersWhatItTookAndTakesNoMore(t *testing.T) {
	run(t, func(h *harness) {
		h.set(faults{delay: 10 * time.Millisecond})
		for range 2 * actorBatch {
			h.send(load("ada"))
		}
		h.worker.Close()
		h.send(load("bob"))
		h.expect(2*actorBatch, 0)
		if h.worker.Ready() == nil {
			h.Error("a closed worker is ready")
		}
	})
}

func TestCloseGivesUpOnAHungDatabase(t *testing.T) {
	run(t, func(h *harness) {
		h.set(faults{delay: time.Hour})
		for range 3 * actorBatch {
			h.send(load("ada"))
		}
		start := time.Now()
		h.worker.Close()
		h.expect(0, 3*actorBatch)
		if took := time.Since(start); took > storeTimeout {
			h.Errorf("Close took %v", took)
		}
	})
}

func TestPostsWakeTheirRecipientsAfterAHeadStart(t *testing.T) {
	run(t, func(h *harness) {
		time.Sleep(sweepInterval / 2)
		posts := &messages.Save{Actor: "ada", Epoch: 1, Version: 1}
		for i := range uint64(600) {
			posts.Sent = append(posts.Sent, &messages.Post{Id: &messages.PostID{Number: i + 1}, Recipient: fmt.Sprint("bot-", i)})
		}
		h.send(load("ada"))
		h.send(save(posts))
		for second, want := range []int{0, 600, 0, 600, 0, 0, 0, 600} {
			time.Sleep(sweepInterval)
			if got := len(h.woken()); got != want {
				h.Errorf("sweep %d woke %d, want %d", second, got, want)
			}
		}
	})
}

func TestAPostFromOutsideWakesItsRecipientAtOnce(t *testing.T) {
	run(t, func(h *harness) {
		for _, want := range [][]string{{"bob"}, nil} {
			h.send(&messages.StoreRequest{Body: &messages.StoreRequest_InsertPost{InsertPost: &messages.InsertPost{Key: "order-1", Recipient: "bob"}}})
			if got := h.woken(); !slices.Equal(got, want) {
				h.Errorf("woke %v, want %v", got, want)
			}
		}
	})
}

func TestReportsAndMetricsAgreeWithAKnownLoad(t *testing.T) {
	run(t, func(h *harness) {
		h.send(write("ada", 0))
		h.send(write("ada", 1))
		h.send(write("ada", 99))
		h.send(load("ada"))
		h.send(save(&messages.Save{Actor: "ada", Epoch: 1, Version: 1, Sent: []*messages.Post{{Id: &messages.PostID{Number: 1}, Recipient: "bob"}}}))
		h.send(save(&messages.Save{Actor: "ada", Epoch: 7, Version: 2}))
		h.deliver(bus.Message{Data: []byte{0xff}})
		time.Sleep(2 * reportInterval)

		report := h.lastReport()
		if age, _ := report["oldest_post_ms"].(float64); report["worker"] != "w1" || report["ready"] != true || age < 1000 {
			h.Errorf("report: %v", report)
		}
		for name, want := range map[string]float64{
			"pages_written_total": 2, "errors_total": 1, "loads_total": 1, "saves_total": 1, "saves_refused_total": 1,
			"requests_dropped_total": 1, "queue_depth": 0, "posts_waiting": 1, "posts_parked": 0,
		} {
			if reported := report[strings.TrimSuffix(name, "_total")]; reported != want || h.metric(name) != want {
				h.Errorf("%s: reported %v, metric %v, want %v", name, reported, h.metric(name), want)
			}
		}
	})
}

func TestANameThatWouldChangeASubjectIsRefused(t *testing.T) {
	for _, config := range []assembly.WorkerConfig{{Subjects: subjects, Name: "a.b"}, {Subjects: subjects}, {Subjects: ">", Name: "w"}} {
		if _, err := Start(config); err == nil || !strings.Contains(err.Error(), "name") {
			t.Errorf("%+v: got %v", config, err)
		}
	}
}
