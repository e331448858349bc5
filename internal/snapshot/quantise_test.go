package snapshot

import (
	"math"
	"testing"
)

func TestAnyNumberQuantisesIntoRange(t *testing.T) {
	for v, want := range map[float64]int32{
		1.234: 123, -1.236: -124, 1e300: MaxPosition, math.Inf(-1): -MaxPosition, math.NaN(): 0,
	} {
		if got := Quantise(v, quantum); got != want {
			t.Errorf("Quantise(%v) = %d, want %d", v, got, want)
		}
	}
	for v, want := range map[float64]uint16{
		math.Pi: 2048, -math.Pi / 2: 3072, 4 * math.Pi: 0, -1e-20: 0, math.Inf(1): 0, math.NaN(): 0,
	} {
		if got := QuantiseAngle(v); got != want {
			t.Errorf("QuantiseAngle(%v) = %d, want %d", v, got, want)
		}
	}
}

func TestDequantisingIsTheInverse(t *testing.T) {
	for step := range uint16(AngleSteps) {
		if angle := DequantiseAngle(step); QuantiseAngle(angle) != step || angle <= -math.Pi || angle > math.Pi {
			t.Fatalf("step %d is %v", step, angle)
		}
		v := int32(step) - 2000
		if Quantise(Dequantise(v, quantum), quantum) != v || QuantiseVelocity(DequantiseVelocity(v, quantum), quantum, 0) != v {
			t.Fatalf("%d does not come back", v)
		}
	}
}

func TestVelocityDoesNotFlicker(t *testing.T) {
	for _, c := range []struct {
		steps          float64
		previous, want int32
	}{{100.51, 100, 100}, {100.49, 101, 101}, {100.9, 100, 101}, {0.4, 1, 0}, {math.NaN(), 7, 0}, {math.Inf(1), 7, MaxVelocity}} {
		if got := QuantiseVelocity(c.steps/VelocityScale, 1, c.previous); got != c.want {
			t.Errorf("%v steps after %d gave %d, want %d", c.steps, c.previous, got, c.want)
		}
	}
}
