package persistence

import (
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// health knows whether the database works, and tells the log of trouble without flooding it.
type health struct {
	logger                           hclog.Logger
	outages, drops, failures, losses rate.Sometimes

	mu      sync.Mutex
	failure error
	// failedAt is when a commit last failed.
	failedAt time.Time
	// announced is set while the log's last word on the database is that it fails.
	announced bool
}

func newHealth(logger hclog.Logger) *health {
	h := &health{logger: logger}
	for _, kind := range []*rate.Sometimes{&h.outages, &h.drops, &h.failures, &h.losses} {
		kind.Interval = logInterval
	}
	return h
}

func (h *health) err() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failure != nil {
		return fmt.Errorf("the database fails: %w", h.failure)
	}
	return nil
}

func (h *health) committed(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil {
		h.failedAt = time.Now()
	}
	h.set(err)
}

// swept does not let a sweep outvote a commit that has just failed: a sweep that finds nothing
// succeeds even on a full disk.
func (h *health) swept(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err != nil || time.Since(h.failedAt) > 2*maxPause {
		h.set(err)
	}
}

func (h *health) set(err error) {
	h.failure = err
	if err != nil {
		h.outages.Do(func() {
			h.announced = true
			h.logger.Error("the database fails, so nothing is confirmed until it is back", "error", err)
		})
	} else if h.announced {
		h.announced = false
		h.logger.Info("the database is back")
	}
}

func (h *health) dropped(reason dropReason) {
	h.drops.Do(func() {
		h.logger.Warn("dropping requests, which their senders will repeat", "reason", dropReasons[reason])
	})
}

func (h *health) failedAlone(request *messages.StoreRequest, failure string) {
	h.failures.Do(func() {
		h.logger.Warn("a request failed", "for", hclog.Quote(fmt.Sprintf("%.128s", store.Key(request))), "error", hclog.Quote(failure))
	})
}

func (h *health) unsent(err error) {
	h.losses.Do(func() { h.logger.Warn("cannot publish to NATS", "error", err) })
}
