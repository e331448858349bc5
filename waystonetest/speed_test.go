package waystonetest_test

import (
	"testing"
	"time"

	"github.com/waystone-engine/waystone/examples/frontier"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/waystonetest"
)

// It is a test because a benchmark cannot enter a synctest bubble. Run it with -v for the time.
func TestAMinuteOfPlayHasAllItsTicks(t *testing.T) {
	waystonetest.Run(t, frontier.New(), func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		ada.Hold(&pb.Move{Walking: true}, time.Minute)
		if applied := ada.Latest().LastInput; applied != 1800 {
			t.Errorf("%d inputs were applied", applied)
		}
	})
}
