package persistence

import (
	"context"
	"time"
)

// sweepUntilClosed makes up for lost wake-ups, and keeps the figures of posts fresh. It is also how
// an idle worker learns that the database has gone, or is back.
func (w *worker) sweepUntilClosed() {
	var nextPrune time.Time
	for {
		ctx, cancel := context.WithTimeout(w.closing, storeTimeout)
		err := w.sweep(ctx)
		if now := time.Now(); err == nil && now.After(nextPrune) {
			nextPrune = now.Add(pruneInterval)
			err = inRounds(func() (bool, error) { return w.config.Store.Prune(ctx, now) })
		}
		cancel()
		if w.closing.Err() != nil {
			return
		}
		if w.health.swept(err); err != nil {
			w.figures.errors.Add(1)
		}
		if !w.rest(sweepInterval) {
			return
		}
	}
}

func (w *worker) sweep(ctx context.Context) error {
	err := inRounds(func() (bool, error) {
		actors, more, err := w.config.Store.Sweep(ctx, time.Now())
		w.wake(actors)
		return more, err
	})
	if err != nil {
		return err
	}
	backlog, err := w.config.Store.Backlog(ctx, time.Now())
	if err == nil {
		w.figures.backlog.Store(&backlog)
	}
	return err
}

// inRounds repeats a bounded piece of work while there is more of it, and leaves any rest for next time.
func inRounds(round func() (more bool, err error)) error {
	for range sweepRounds {
		if more, err := round(); err != nil || !more {
			return err
		}
	}
	return nil
}
