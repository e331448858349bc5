// Package seeded runs property tests from a fixed seed, so that a commit passes or fails the same
// way every time. To search further, set RAPID_SEED and RAPID_CHECKS.
package seeded

import (
	"flag"
	"testing"

	"pgregory.net/rapid"
)

// Rapid has no other way to take a seed, and reads 0 as a wish for a random one. The command line is
// parsed later, so -rapid.seed still wins.
func init() {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1") // It takes any number.
	}
}

// Check is rapid.Check.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	rapid.Check(t, property)
}
