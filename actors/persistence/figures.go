package persistence

import (
	"encoding/json"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// dropReason is why a request got no answer.
type dropReason int

const (
	dropMalformed dropReason = iota
	dropFull
	dropStale
	dropClosing
)

var dropReasons = [...]string{dropMalformed: "malformed", dropFull: "full", dropStale: "stale", dropClosing: "closing"}

// figures are the one source of both the metrics and the monitor subject.
type figures struct {
	pages, loads, saves, savesRefused, wakes, errors atomic.Int64
	dropped                                          [len(dropReasons)]atomic.Int64
	queued, queuedBytes                              atomic.Int64
	backlog                                          atomic.Pointer[store.Backlog]

	commits prometheus.Histogram
	// slowest is the longest commit since the last report, in microseconds.
	slowest  stats.Peak
	registry *prometheus.Registry
}

func newFigures() *figures {
	const prefix = "waystone_worker_"
	f := &figures{registry: prometheus.NewRegistry()}
	f.backlog.Store(&store.Backlog{})
	with := promauto.With(f.registry)
	counter := func(name, help string, value *atomic.Int64, labels prometheus.Labels) {
		with.NewCounterFunc(prometheus.CounterOpts{Name: prefix + name, Help: help, ConstLabels: labels},
			func() float64 { return float64(value.Load()) })
	}
	gauge := func(name, help string, value func() float64) {
		with.NewGaugeFunc(prometheus.GaugeOpts{Name: prefix + name, Help: help}, value)
	}
	counter("pages_written_total", "Waypoint pages that were confirmed.", &f.pages, nil)
	counter("loads_total", "Loads that gave an actor an owner.", &f.loads, nil)
	counter("saves_total", "Saves that were confirmed.", &f.saves, nil)
	counter("saves_refused_total", "Saves refused for an old epoch or a missing post.", &f.savesRefused, nil)
	counter("wakes_total", "Wake-ups sent to actors that have posts.", &f.wakes, nil)
	counter("errors_total", "Requests, sweeps and replies that failed.", &f.errors, nil)
	for reason, name := range dropReasons {
		counter("requests_dropped_total", "Requests that got no answer.", &f.dropped[reason], prometheus.Labels{"reason": name})
	}
	gauge("queue_depth", "Requests taken and not yet answered.", func() float64 { return float64(f.queued.Load()) })
	gauge("posts_waiting", "Due posts in the database, counted up to 10,000.", func() float64 { return float64(f.backlog.Load().Waiting) })
	gauge("posts_parked", "Parked posts in the database, counted up to 10,000.", func() float64 { return float64(f.backlog.Load().Parked) })
	gauge("oldest_post_seconds", "How long the oldest waiting post has been due.", func() float64 { return f.backlog.Load().Oldest.Seconds() })
	f.commits = with.NewHistogram(prometheus.HistogramOpts{
		Name: prefix + "commit_seconds", Help: "Time that a batch took to commit.", Buckets: prometheus.ExponentialBuckets(0.0005, 2, 15),
	})
	return f
}

func (f *figures) queue(requests, bytes int) {
	f.queued.Add(int64(requests))
	f.queuedBytes.Add(int64(bytes))
}

func (f *figures) observeCommit(took time.Duration) {
	f.commits.Observe(took.Seconds())
	f.slowest.Observe(int(took.Microseconds()))
}

func (f *figures) count(reply *messages.StoreReply) {
	switch body := reply.GetBody().(type) {
	case *messages.StoreReply_Error:
		f.errors.Add(1)
	case *messages.StoreReply_PagesWritten:
		f.pages.Add(int64(len(body.PagesWritten.GetPages())))
	case *messages.StoreReply_Loaded:
		if !body.Loaded.GetStale() {
			f.loads.Add(1)
		}
	case *messages.StoreReply_Saved:
		if body.Saved.GetOutcome() == messages.SaveOutcome_SAVE_OUTCOME_COMMITTED {
			f.saves.Add(1)
		} else {
			f.savesRefused.Add(1)
		}
	}
}

func (w *worker) report() monitor.Worker {
	f, backlog := w.figures, w.figures.backlog.Load()
	r := monitor.Worker{
		Worker: w.config.Name, Ready: w.Ready() == nil,
		PagesWritten: f.pages.Load(), Loads: f.loads.Load(), Saves: f.saves.Load(), SavesRefused: f.savesRefused.Load(),
		Wakes: f.wakes.Load(), Errors: f.errors.Load(), QueueDepth: f.queued.Load(),
		PostsWaiting: backlog.Waiting, PostsParked: backlog.Parked, OldestPostMs: backlog.Oldest.Milliseconds(),
		CommitMaxMs: float64(f.slowest.Take()) / 1000,
	}
	for i := range f.dropped {
		r.Dropped += f.dropped[i].Load()
	}
	return r
}

// reportUntilClosed never touches the database, so that reports go on while it hangs.
func (w *worker) reportUntilClosed() {
	for w.rest(reportInterval) {
		data, err := json.Marshal(w.report())
		if err == nil {
			err = w.config.Bus.Publish(bus.Message{Subject: w.config.Subjects.MonitorWorker(w.config.Name), Data: data})
		}
		if err != nil {
			w.health.unsent(err)
		}
	}
}
