package waystonetest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/examples/frontier"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/waystonetest"
)

func ExampleRun() {
	var t *testing.T // A test has its own.
	waystonetest.Run(t, frontier.New(), func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		w.SetNetwork(0.2, 50*time.Millisecond)
		if _, err := ada.Do(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 30}); err != nil {
			t.Fatal(err)
		}
		w.Crash(ada.Address())
		w.Advance(5 * time.Second)
		if gold := waystonetest.Sheet[*pb.Sheet](ada).GetGold(); gold != 70 {
			t.Errorf("ada has %d gold", gold)
		}
	})
}

func ExampleReplay() {
	_, err := waystonetest.Replay(frontier.New(), "example_test.go")
	fmt.Println(err)
	// Output: this is not a recording: it does not begin with "waystone replay 1\n"
}
