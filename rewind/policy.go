// Package rewind owns the price of judging a claim against the past.
//
// The further back a claim looks, the more work it causes, so a [Policy] charges by the tick and a
// [Budget] holds what one player may still spend. The package is arithmetic only: its caller says
// how much time has passed.
package rewind

import (
	"errors"
	"fmt"
	"math"
)

// Policy sets what claims cost and how fast a player earns them back, in one arbitrary unit.
type Policy struct {
	// Capacity is the most that a budget holds, and so the largest burst.
	Capacity float64
	// RefillPerSecond is the spending that a player can keep up.
	RefillPerSecond float64
	// CostPerTick is charged for each tick that a claim looks back.
	CostPerTick float64
	// MinimumCost is the least that any claim is charged.
	MinimumCost float64
}

// DefaultPolicy funds 60 ticks of rewinding a second, in bursts of up to 120.
func DefaultPolicy() Policy {
	return Policy{Capacity: 120, RefillPerSecond: 60, CostPerTick: 1, MinimumCost: 1}
}

// CostOf returns the price of looking back by ticks. A negative depth counts as zero.
func (p Policy) CostOf(ticks int) float64 {
	return max(p.MinimumCost, float64(max(0, ticks))*p.CostPerTick)
}

func (p Policy) validate() error {
	for _, field := range [...]struct {
		name  string
		value float64
	}{
		{"Capacity", p.Capacity},
		{"RefillPerSecond", p.RefillPerSecond},
		{"CostPerTick", p.CostPerTick},
		{"MinimumCost", p.MinimumCost},
	} {
		if field.value < 0 || math.IsNaN(field.value) || math.IsInf(field.value, 0) {
			return fmt.Errorf("rewind policy: %s is %v: use a finite number that is not negative", field.name, field.value)
		}
	}
	if p.Capacity == 0 {
		return errors.New("rewind policy: Capacity is 0: use a positive number, or start from DefaultPolicy")
	}
	return nil
}
