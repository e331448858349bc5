package snapshot

import "time"

// Budget is the bytes that one connection may spend on snapshots.
//
// Before each snapshot call Refill, pass Available to [Encoder.Encode], and Spend what was sent.
// A snapshot may overdraw it, and those that follow are smaller.
type Budget struct {
	full    float64 // bytes a second on a clean link
	rate    float64 // bytes a second now
	balance float64
}

// NewBudget returns a budget that starts with enough for a full packet.
func NewBudget(bytesPerSecond int) Budget {
	full := float64(max(0, bytesPerSecond))
	return Budget{full: full, rate: full, balance: MaxBody}
}

// Refill adds what the time since the last call has earned. Loss is the smoothed share of packets
// lost, from 0 to 1. Light loss takes that share off the rate. Heavy loss means that the link is
// overfull, and about halves the rate each second until it ends.
func (b *Budget) Refill(elapsed time.Duration, loss float64) {
	seconds := max(0, min(elapsed, time.Second)).Seconds()
	if !(loss > 0) {
		loss = 0
	}
	if loss > congestedLoss {
		b.rate /= 1 + seconds
	} else {
		b.rate = min(b.rate+recovery*b.full*seconds, b.full*(1-loss))
	}
	b.rate = max(b.rate, min(b.full, minBytesPerSecond))
	b.balance = min(b.balance+b.rate*seconds, max(MaxBody, b.rate*burst.Seconds()))
}

// Available returns the bytes that may be spent now: 0 while the budget is overdrawn.
func (b *Budget) Available() int { return int(max(0, b.balance)) }

// Spend takes bytes that were sent.
func (b *Budget) Spend(bytes int) { b.balance = max(b.balance-float64(bytes), -maxDebt) }
