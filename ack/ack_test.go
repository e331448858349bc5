package ack_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/ack"
	"github.com/waystone-engine/waystone/internal/seeded"
)

func TestHeadersMatchTheVectors(t *testing.T) {
	data, err := os.ReadFile("testdata/ack.jsonl")
	if err != nil || len(data) == 0 {
		t.Fatalf("no vectors: %v", err)
	}
	for line := range bytes.Lines(data) {
		var want struct {
			Latest          ack.Seq
			Bits            uint32
			Received, Acked []ack.Seq
			NotAcked        []ack.Seq `json:"not_acked"`
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		h := ack.Build(want.Latest, func(s ack.Seq) bool { return slices.Contains(want.Received, s) })
		if h != (ack.Header{Latest: want.Latest, Bits: want.Bits}) || !slices.Equal(slices.Collect(h.All()), want.Acked) {
			t.Errorf("got %+v, confirming %v, for %s", h, slices.Collect(h.All()), line)
		}
		for _, s := range slices.Concat(want.Acked, want.NotAcked) {
			if h.Contains(s) != slices.Contains(want.Acked, s) {
				t.Errorf("%+v: Contains(%d) is %v", h, s, h.Contains(s))
			}
		}
	}
}

func TestAfterHoldsForLessThanHalfTheRange(t *testing.T) {
	for _, from := range []ack.Seq{0, 1, 32767, 32768, 65535} {
		for ahead := range 1 << 16 {
			s := from + ack.Seq(ahead)
			if want := ahead > 0 && ahead < 32768; s.After(from) != want {
				t.Fatalf("%d.After(%d) is %v", s, from, !want)
			}
		}
	}
}

func TestHeaderContainsExactlyWhatItYields(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		h := ack.Header{Latest: ack.Seq(rapid.Uint16().Draw(t, "latest")), Bits: rapid.Uint32().Draw(t, "bits")}
		var contained []ack.Seq
		for behind := range 1 << 16 {
			if s := h.Latest - ack.Seq(behind); h.Contains(s) {
				contained = append(contained, s)
			}
		}
		if all := slices.Collect(h.All()); !slices.Equal(all, contained) {
			t.Fatalf("yields %v but contains %v", all, contained)
		}
	})
}

func TestAllStopsWhenTheLoopDoes(t *testing.T) {
	for stopAt := 1; stopAt <= 3; stopAt++ {
		calls := 0
		ack.Header{Bits: 0xff}.All()(func(ack.Seq) bool { calls++; return calls < stopAt })
		if calls != stopAt {
			t.Errorf("yielded %d times when stopped at %d", calls, stopAt)
		}
	}
}

// The model numbers packets with integers that never wrap, and forgets nothing.
func TestWindowAgreesWithAnUnboundedSet(t *testing.T) {
	steps := rapid.OneOf(rapid.IntRange(-40, 40), rapid.IntRange(-34, -31), rapid.IntRange(31, 34), rapid.IntRange(-32768, 32767))
	seeded.Check(t, func(t *rapid.T) {
		var w ack.Window
		newest := rapid.SampledFrom([]int{0, 5, 32760, 65530}).Draw(t, "start")
		seen := map[int]bool{}
		for _, step := range rapid.SliceOfN(steps, 20, 200).Draw(t, "steps") {
			n := newest + step
			isNew := len(seen) == 0 || !seen[n] && step >= -32
			if before := w; w.IsNew(ack.Seq(n)) != isNew || w != before || w.Receive(ack.Seq(n)) != isNew {
				t.Fatalf("packet %d after %d: want new to be %v", n, newest, isNew)
			}
			if len(seen) == 0 || step > 0 {
				newest = n
			}
			if isNew {
				seen[n] = true
			}
			want := ack.Header{Latest: ack.Seq(newest)}
			for i := range 32 {
				if seen[newest-1-i] {
					want.Bits |= 1 << i
				}
			}
			if got, ok := w.Header(); !ok || got != want {
				t.Fatalf("header is %+v, %v; want %+v", got, ok, want)
			}
		}
	})
}

func TestPacketsSwappedAcrossTheWrapAreEachTakenOnce(t *testing.T) {
	var w ack.Window
	var taken []ack.Seq
	for _, s := range []ack.Seq{65534, 0, 65535, 0, 65535} {
		if w.Receive(s) {
			taken = append(taken, s)
		}
	}
	if want := []ack.Seq{65534, 0, 65535}; !slices.Equal(taken, want) {
		t.Errorf("took %v, want %v", taken, want)
	}
}

func TestEmptyWindowConfirmsNothing(t *testing.T) {
	var w ack.Window
	w.IsNew(0)
	if h, ok := w.Header(); ok {
		t.Errorf("got header %+v before any packet", h)
	}
}
