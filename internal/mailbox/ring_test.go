package mailbox

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
)

func TestRingIsAQueueThatGivesBackABurstsMemory(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var r ring
		var pushed, popped int
		for _, step := range rapid.SliceOf(rapid.IntRange(-2*keptRing, 2*keptRing)).Draw(t, "steps") {
			for range step {
				r.push(pushed)
				pushed++
			}
			for range min(-step, pushed-popped) {
				if got := r.pop(); got != popped {
					t.Fatalf("got %v, want %d", got, popped)
				}
				popped++
			}
			if r.count != pushed-popped || r.count == 0 && len(r.slots) > keptRing {
				t.Fatalf("it counts %d of %d, in %d slots", r.count, pushed-popped, len(r.slots))
			}
		}
	})
}
