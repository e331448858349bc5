package cluster

import (
	"context"
	"time"
)

// signal wakes one goroutine. Raising it again before that has woken changes nothing.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// await returns false if the context ends first.
func (s signal) await(ctx context.Context) bool {
	select {
	case <-s:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// sleep returns false if the context ends first.
func sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// backoff is the wait after a number of failed tries at a record.
func backoff(tries int) time.Duration { return min(lastRetry, firstRetry<<min(tries, 16)) }
