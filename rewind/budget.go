package rewind

import (
	"math"
	"time"
)

// Budget is what one player may still spend on claims. It is not safe for concurrent use.
type Budget struct {
	policy    Policy
	remaining float64
}

// NewBudget returns a full budget. It refuses a policy with no capacity, or with a field that is
// negative, NaN or infinite.
func NewBudget(p Policy) (*Budget, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	return &Budget{policy: p, remaining: p.Capacity}, nil
}

// NewBudgetAfter returns a budget that was empty a time of rested ago. Give one to a returning
// player, so that reconnecting earns no more than waiting would have.
func NewBudgetAfter(p Policy, rested time.Duration) (*Budget, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	b := &Budget{policy: p}
	b.Tick(rested)
	return b, nil
}

// Remaining returns what is left, from 0 to the policy's Capacity.
func (b *Budget) Remaining() float64 {
	return b.remaining
}

// TryConsume pays for a claim that looks back by ticks. If the budget cannot cover all of it, it
// spends nothing and reports false.
func (b *Budget) TryConsume(ticks int) bool {
	cost := b.policy.CostOf(ticks)
	if cost > b.remaining {
		return false
	}
	b.remaining -= cost
	return true
}

// Tick refills the budget for the time that has passed, if any has.
func (b *Budget) Tick(elapsed time.Duration) {
	if elapsed > 0 {
		b.remaining = b.after(elapsed)
	}
}

// Wait returns how much time Tick must be given before TryConsume(ticks) succeeds: zero if it would
// now. It reports false if no wait is enough.
func (b *Budget) Wait(ticks int) (time.Duration, bool) {
	cost := b.policy.CostOf(ticks)
	if cost <= b.remaining {
		return 0, true
	}
	if cost > b.policy.Capacity || b.policy.RefillPerSecond == 0 {
		return 0, false
	}
	// Rounding can leave the quotient a hair short, so it is stretched until it pays.
	nanoseconds := math.Ceil((cost - b.remaining) / b.policy.RefillPerSecond * float64(time.Second))
	for extra := 1.0; nanoseconds < math.MaxInt64; extra *= 2 {
		if wait := time.Duration(nanoseconds); b.after(wait) >= cost {
			return wait, true
		}
		nanoseconds += extra
	}
	return 0, false
}

func (b *Budget) after(elapsed time.Duration) float64 {
	// The conversion forbids a fused multiply-add, so that every processor gets the same result.
	return min(b.policy.Capacity, b.remaining+float64(elapsed.Seconds()*b.policy.RefillPerSecond))
}
