package seeded

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEveryRunDrawsTheSameValues(t *testing.T) {
	var runs [2][]uint64
	for i := range runs {
		Check(t, func(t *rapid.T) { runs[i] = append(runs[i], rapid.Uint64().Draw(t, "value")) })
	}
	if !slices.Equal(runs[0], runs[1]) {
		t.Errorf("two runs differ under the seed %v", flag.Lookup("rapid.seed").Value)
	}
}
