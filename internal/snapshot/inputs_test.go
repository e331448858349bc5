package snapshot

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
)

func push(t failer, q *InputQueue, inputs ...string) {
	for _, data := range inputs {
		if _, err := q.Push([]byte(data)); err != nil {
			t.Fatalf("Push: %v", err)
		}
	}
}

func read(t failer, body []byte) map[uint32]string {
	b, err := ReadInputs(body)
	if err != nil {
		t.Fatalf("ReadInputs(%x): %v", body, err)
	}
	inputs := map[uint32]string{}
	for number, data := range b.All() {
		inputs[number] = string(data)
	}
	return inputs
}

func TestInputsAreRepeatedUntilConfirmed(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		var q InputQueue
		waiting := map[uint32]string{}
		held := map[uint32][]uint32{0: nil} // the numbers in each packet, by note
		for number := range uint32(rapid.IntRange(1, 60).Draw(t, "ticks")) {
			data := rapid.SampledFrom([]string{"", "north", "south"}).Draw(t, "input")
			push(t, &q, data)
			waiting[number+1] = data
			delete(waiting, number+1-MaxRepeatedInputs)

			body, note := q.Encode(nil, fullRoom)
			if got := read(t, body); !maps.Equal(got, waiting) {
				t.Fatalf("the body holds %v, want %v", got, waiting)
			}
			held[note] = slices.Collect(maps.Keys(waiting))
			confirmed := rapid.SampledFrom(slices.Sorted(maps.Keys(held))).Draw(t, "confirmed")
			q.Acked(confirmed)
			maps.DeleteFunc(waiting, func(n uint32, _ string) bool { return len(held[confirmed]) > 0 && n <= slices.Max(held[confirmed]) })
		}
	})
}

func TestEqualInputsCostOneByteTogether(t *testing.T) {
	var q InputQueue
	push(t, &q, "north")
	one, _ := q.Encode(nil, fullRoom)
	push(t, &q, slices.Repeat([]string{"north"}, MaxRepeatedInputs-1)...)
	if all, _ := q.Encode(nil, fullRoom); len(all) != len(one)+1 {
		t.Errorf("one takes %x and all take %x", one, all)
	}
}

func TestTheNewestInputsGoWhenRoomIsShort(t *testing.T) {
	var q InputQueue
	push(t, &q, "aaaa", "bbbb", "cccc")
	if body, _ := q.Encode(nil, 12); !maps.Equal(read(t, body), map[uint32]string{2: "bbbb", 3: "cccc"}) {
		t.Errorf("got %x", body)
	}
	if body, note := q.Encode(nil, 6); len(body) != 0 || note != 0 {
		t.Errorf("with no room: %x, note %d", body, note)
	}
}

func TestInputNumbersRunOnAcrossViews(t *testing.T) {
	var q InputQueue
	push(t, &q, "old")
	q.Reset(0x102)
	push(t, &q, "new")
	if body, _ := q.Encode(nil, fullRoom); body[0] != 2 || !maps.Equal(read(t, body), map[uint32]string{2: "new"}) {
		t.Errorf("got %x", body)
	}
}

func TestInputsPastTheLimitsAreRefused(t *testing.T) {
	q := InputQueue{newest: math.MaxUint32 - 1, settled: math.MaxUint32 - 1}
	if _, err := q.Push(make([]byte, MaxInput+1)); err == nil {
		t.Error("an oversized input was taken")
	}
	push(t, &q, string(make([]byte, MaxInput)))
	if body, _ := q.Encode(nil, fullRoom); len(read(t, body)[math.MaxUint32]) != MaxInput {
		t.Errorf("got %x", body)
	}
	if _, err := q.Push(nil); err == nil {
		t.Error("the numbers wrapped")
	}
}

func TestReadingInputsAllocatesNothing(t *testing.T) {
	var q InputQueue
	push(t, &q, "a", "a", "b")
	body, _ := q.Encode(nil, fullRoom)
	size := 0
	if allocations := testing.AllocsPerRun(10, func() {
		b, _ := ReadInputs(body)
		for _, data := range b.All() {
			size += len(data)
		}
	}); allocations != 0 || size == 0 {
		t.Errorf("%v allocations for %d bytes", allocations, size)
	}
}

func TestABatchCrossesNodesUnchanged(t *testing.T) {
	want := []Input{{1, 2, 3, 4, []byte("go")}, {math.MaxUint32, math.MaxUint64, math.MaxUint64, math.MaxUint32, nil}}
	var batch Inputs
	for _, in := range want {
		batch.Append(in)
	}
	wire := batch.AppendWire(nil)
	if _, err := DecodeInputs(wire[:len(wire)-1]); !errors.Is(err, ErrMalformed) {
		t.Errorf("a batch that was cut short gave %v", err)
	}
	got, err := DecodeInputs(wire)
	clear(wire)
	if err != nil || got.Len() != 2 || !slices.EqualFunc(slices.Collect(got.All()), want, sameInput) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func sameInput(a, b Input) bool {
	return a.Entity == b.Entity && a.Run == b.Run && a.Login == b.Login && a.Number == b.Number && bytes.Equal(a.Data, b.Data)
}

func TestABatchIsBounded(t *testing.T) {
	var batch Inputs
	if batch.Append(Input{Data: make([]byte, MaxInput+1)}) {
		t.Error("an oversized input was taken")
	}
	for range MaxBatch / MaxInput {
		batch.Append(Input{Data: make([]byte, MaxInput)})
	}
	if batch.Size() > MaxBatch || batch.Size() < MaxBatch-2*MaxInput {
		t.Errorf("a full batch has %d bytes", batch.Size())
	}
	if _, err := DecodeInputs(make([]byte, 5*MaxBatch)); !errors.Is(err, ErrMalformed) {
		t.Errorf("an oversized batch gave %v", err)
	}
}

func TestABatchCostsTwoAllocations(t *testing.T) {
	batch, data := new(Inputs), []byte("north")
	if allocations := testing.AllocsPerRun(10, func() {
		batch = NewInputs(batch.Size())
		for entity := range uint32(50) {
			batch.Append(Input{Entity: entity, Data: data})
		}
	}); allocations > 2 {
		t.Errorf("%v allocations", allocations)
	}
}
