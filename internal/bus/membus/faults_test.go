package membus

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// Other packages' tests of faults show nothing unless the faults happen.

func TestEachFaultOfMessagesHappensAlone(t *testing.T) {
	const sent = 200
	for name, test := range map[string]struct {
		faults Faults
		holds  func(got []byte) bool
	}{
		"jitter":  {Faults{Jitter: time.Millisecond}, func(got []byte) bool { return len(got) == sent && slices.IsSorted(got) }},
		"drop":    {Faults{Drop: 0.3}, func(got []byte) bool { return len(got) > 0 && len(got) < sent && slices.IsSorted(got) }},
		"repeat":  {Faults{Repeat: 1}, func(got []byte) bool { return len(got) == 2*sent }},
		"reorder": {Faults{Reorder: 0.3}, func(got []byte) bool { return len(got) == sent && !slices.IsSorted(got) }},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := New(1)
			defer n.Close()
			n.SetFaults(test.faults)
			e := n.Endpoint("e")
			var got []byte
			_, err := e.Subscribe("s", "", func(m bus.Message) { got = append(got, m.Data...) })
			for i := range byte(sent) {
				err = errors.Join(err, e.Publish(bus.Message{Subject: "s", Data: []byte{i}}))
			}
			time.Sleep(time.Second)
			if synctest.Wait(); err != nil || !test.holds(got) {
				t.Errorf("%s: got %v (%v)", name, got, err)
			}
		})
	}
}

func TestEachFaultOfABucketHappensAlone(t *testing.T) {
	type outcome struct{ answered, landed, seen bool }
	for faults, want := range map[Faults]outcome{
		{}:               {answered: true, landed: true, seen: true},
		{StaleReads: 1}:  {answered: true, landed: true},
		{LostReplies: 1}: {landed: true, seen: true},
		{LostWrites: 1}:  {},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := New(1)
			defer n.Close()
			n.SetFaults(faults)
			b := n.Endpoint("e").Bucket("b")
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, writing := b.Swap(ctx, "k", nil, 0)
			_, latest := b.Latest(t.Context(), "k")
			_, reading := b.Get(t.Context(), "k")
			if got := (outcome{writing == nil, latest == nil, reading == nil}); got != want {
				t.Errorf("with %+v: got %+v, want %+v", faults, got, want)
			}
		})
	}
}
