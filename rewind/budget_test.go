package rewind_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/rewind"
)

// The model counts eighths in integers. Floats hold those exactly, so the two must be equal.
func TestBudgetAgreesWithIntegerArithmetic(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		capacity, refill := rapid.IntRange(1, 200).Draw(t, "capacity"), rapid.IntRange(0, 100).Draw(t, "refill")
		perTick, minimum := rapid.IntRange(0, 4).Draw(t, "perTick"), rapid.IntRange(0, 4).Draw(t, "minimum")
		b, err := rewind.NewBudget(rewind.Policy{
			Capacity: float64(capacity), RefillPerSecond: float64(refill), CostPerTick: float64(perTick), MinimumCost: float64(minimum),
		})
		if err != nil {
			t.Fatal(err)
		}
		eighths := 8 * capacity
		t.Repeat(map[string]func(*rapid.T){
			"claim": func(t *rapid.T) {
				ticks := rapid.IntRange(-5, 60).Draw(t, "ticks")
				cost := 8 * max(minimum, ticks*perTick)
				if got := b.TryConsume(ticks); got != (cost <= eighths) {
					t.Fatalf("TryConsume is %v for a cost of %d with %d left", got, cost, eighths)
				}
				if cost <= eighths {
					eighths -= cost
				}
			},
			"rest": func(t *rapid.T) {
				steps := rapid.IntRange(-4, 16).Draw(t, "steps")
				b.Tick(time.Duration(steps) * time.Second / 8)
				eighths = min(8*capacity, eighths+max(0, steps)*refill)
			},
			"": func(t *rapid.T) {
				if b.Remaining()*8 != float64(eighths) {
					t.Fatalf("%v remains, want %d eighths", b.Remaining(), eighths)
				}
			},
		})
	})
}

func TestWaitIsJustLongEnough(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		p := rewind.Policy{
			Capacity:        rapid.Float64Range(1, 500).Draw(t, "capacity"),
			RefillPerSecond: rapid.Float64Range(0.1, 500).Draw(t, "refill"),
			CostPerTick:     rapid.Float64Range(0.1, 5).Draw(t, "perTick"),
		}
		b, err := rewind.NewBudgetAfter(p, time.Duration(rapid.Int64Range(0, 1e9).Draw(t, "rested")))
		if err != nil {
			t.Fatal(err)
		}
		ticks := rapid.IntRange(0, 100).Draw(t, "ticks")
		wait, ok := b.Wait(ticks)
		if ok != (p.CostOf(ticks) <= p.Capacity) {
			t.Fatalf("Wait says %v for a cost of %v", ok, p.CostOf(ticks))
		}
		early := *b
		early.Tick(wait - time.Microsecond)
		b.Tick(wait)
		if ok && (!b.TryConsume(ticks) || wait > 0 && early.TryConsume(ticks)) {
			t.Fatalf("%v is not when the claim becomes affordable", wait)
		}
	})
}

func TestWaitIsNeverWithoutAUsefulRefill(t *testing.T) {
	for _, refill := range []float64{0, 1e-300} {
		b, err := rewind.NewBudgetAfter(rewind.Policy{Capacity: 10, RefillPerSecond: refill, MinimumCost: 1}, time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		if wait, ok := b.Wait(1); ok {
			t.Errorf("at %v a second, the wait is %v", refill, wait)
		}
	}
}

func TestReturningPlayerHasOnlyWhatRestingEarned(t *testing.T) {
	for rested, want := range map[time.Duration]float64{-time.Second: 0, 0: 0, time.Second / 2: 30, math.MaxInt64: 120} {
		if b, err := rewind.NewBudgetAfter(rewind.DefaultPolicy(), rested); err != nil || b.Remaining() != want {
			t.Errorf("after %v: got %+v, %v; want %v", rested, b, err, want)
		}
	}
}

func TestSenselessPolicyIsRefusedByName(t *testing.T) {
	for _, bad := range []float64{-1, math.NaN(), math.Inf(1), math.Inf(-1)} {
		for want, p := range map[string]rewind.Policy{
			"Capacity is 0":   {},
			"Capacity":        {Capacity: bad},
			"RefillPerSecond": {Capacity: 1, RefillPerSecond: bad},
			"CostPerTick":     {Capacity: 1, CostPerTick: bad},
			"MinimumCost":     {Capacity: 1, MinimumCost: bad},
		} {
			if _, err := rewind.NewBudget(p); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("NewBudget(%+v): got %v, want %q", p, err, want)
			}
			if _, err := rewind.NewBudgetAfter(p, 0); err == nil {
				t.Errorf("NewBudgetAfter took %+v", p)
			}
		}
	}
}
