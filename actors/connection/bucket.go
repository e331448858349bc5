package connection

import "time"

// bucket is a token bucket that belongs to one goroutine, and can be asked without spending, so
// that a command is charged to several buckets or to none.
type bucket struct {
	perSecond, burst float64
	tokens           float64
	filled           time.Time
}

func fullBucket(now time.Time, perSecond, burst float64) bucket {
	return bucket{perSecond: perSecond, burst: burst, tokens: burst, filled: now}
}

// has refills the bucket, and reports whether it holds n tokens.
func (b *bucket) has(now time.Time, n float64) bool {
	if elapsed := now.Sub(b.filled); elapsed > 0 {
		b.tokens = min(b.burst, b.tokens+elapsed.Seconds()*b.perSecond)
		b.filled = now
	}
	return b.tokens >= n
}

// spend removes n tokens, and may leave the bucket in debt.
func (b *bucket) spend(n float64) { b.tokens -= n }

// take spends n tokens if the bucket holds them.
func (b *bucket) take(now time.Time, n float64) bool {
	if !b.has(now, n) {
		return false
	}
	b.spend(n)
	return true
}

// wait is how long the bucket takes to hold n tokens, with a microsecond to spare for rounding.
func (b *bucket) wait(n float64) time.Duration {
	return time.Duration((n-b.tokens)/b.perSecond*float64(time.Second)) + time.Microsecond
}

// backoff is the schedule of a message that is repeated until it is answered. The zero value is
// due at once.
type backoff struct {
	next time.Time
	wait time.Duration
}

// due reports whether to send now, and if so doubles the wait, from first up to last.
func (b *backoff) due(now time.Time, first, last time.Duration) bool {
	if now.Before(b.next) {
		return false
	}
	b.wait = min(max(first, 2*b.wait), last)
	b.next = now.Add(b.wait)
	return true
}
