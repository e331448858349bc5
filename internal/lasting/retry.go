package lasting

import "time"

// Retry paces something that is repeated until it is answered. The zero value is due at once.
type Retry struct {
	at    time.Time
	delay time.Duration
}

// Due reports whether to try now. If so, it puts the next try twice as far off as this one was.
func (r *Retry) Due(now time.Time) bool {
	if now.Before(r.at) {
		return false
	}
	r.delay = min(max(2*r.delay, firstRetry), lastRetry)
	r.at = now.Add(r.delay)
	return true
}

// At is when to try next.
func (r *Retry) At() time.Time { return r.at }

// Earliest returns the first of some deadlines. A zero time is no deadline.
func Earliest(deadlines ...time.Time) (first time.Time) {
	for _, deadline := range deadlines {
		if !deadline.IsZero() && (first.IsZero() || deadline.Before(first)) {
			first = deadline
		}
	}
	return first
}

// Passed reports whether a deadline is set, and has come.
func Passed(deadline, now time.Time) bool { return !deadline.IsZero() && !now.Before(deadline) }
