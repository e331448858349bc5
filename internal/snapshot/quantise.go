package snapshot

import "math"

// Quantise returns the nearest whole number of quanta to v, clamped to ±MaxPosition. NaN gives 0.
func Quantise(v, quantum float64) int32 {
	return roundWithin(v/quantum, MaxPosition)
}

// Dequantise is the inverse of [Quantise].
func Dequantise(quanta int32, quantum float64) float64 {
	return float64(quanta) * quantum
}

// QuantiseVelocity returns one component of Entity.Vel, from the true displacement of the last
// tick in world units and that component in the previous frame. It keeps the previous value while
// that is within rounding, so that a steady speed does not flicker between two steps. Standing
// still, and NaN, give 0. After a teleport, pass a displacement of 0.
func QuantiseVelocity(displacement, quantum float64, previous int32) int32 {
	steps := displacement / quantum * VelocityScale
	rounded := roundWithin(steps, MaxVelocity)
	if rounded != 0 && math.Abs(steps-float64(previous)) < 0.75 {
		return previous
	}
	return rounded
}

// DequantiseVelocity returns a component of Entity.Vel in world units a tick.
func DequantiseVelocity(steps int32, quantum float64) float64 {
	return float64(steps) * quantum / VelocityScale
}

// QuantiseAngle returns the nearest step to an angle, from 0 to AngleSteps-1. NaN and infinity
// give 0.
func QuantiseAngle(radians float64) uint16 {
	turns := radians / (2 * math.Pi)
	return uint16(roundWithin((turns-math.Floor(turns))*AngleSteps, AngleSteps)) % AngleSteps
}

// DequantiseAngle is the inverse of [QuantiseAngle]. Its result is above -π and at most π.
func DequantiseAngle(steps uint16) float64 {
	signed := int(steps % AngleSteps)
	if signed > AngleSteps/2 {
		signed -= AngleSteps
	}
	return float64(signed) * (2 * math.Pi / AngleSteps)
}

func roundWithin(v, limit float64) int32 {
	switch {
	case v >= limit:
		return int32(limit)
	case v <= -limit:
		return int32(-limit)
	case math.IsNaN(v):
		return 0
	}
	return int32(math.Round(v))
}
