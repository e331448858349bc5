package snapshot

import (
	"reflect"
	"slices"
	"testing"
)

func FuzzDecoder(f *testing.F) {
	for _, sequence := range readGolden(f).Snapshots {
		for steps := sequence.Steps; len(steps) >= 3; steps = steps[1:] {
			f.Add([]byte(steps[0].Body), []byte(steps[1].Body), []byte(steps[2].Body))
		}
	}
	f.Fuzz(func(t *testing.T, first, second, third []byte) {
		var d Decoder
		d.Reset(goldenView)
		for _, body := range [][]byte{first, second, third} {
			before := slices.Clone(d.shown)
			s, err := d.Decode(body)
			if err != nil && len(before) > 0 && !reflect.DeepEqual(before, d.shown) {
				t.Fatalf("a refused body changed what is shown: %v", err)
			}
			if s == nil {
				continue
			}
			if len(s.Entities) > MaxVisible {
				t.Fatalf("%d entities", len(s.Entities))
			}
			// A frame's decoder checks the order and every range.
			var shown Frame
			for _, e := range s.Entities {
				if e.blank || e.Tick > s.Tick {
					t.Fatalf("tick %d shows %+v", s.Tick, e)
				}
				shown.Entities = append(shown.Entities, Entity{ID: e.ID, Pos: e.Pos, Vel: e.Vel, Yaw: e.Yaw, Pitch: e.Pitch, Look: e.Look})
			}
			if _, err := DecodeFrame(shown.AppendWire(nil)); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestADecoderKeepsABoundedNumberOfTables(t *testing.T) {
	p := newPipe(1, 0, 1000) // never names a baseline, so never frees one
	for tick := range uint64(500) {
		p.send(t, frameOf(tick, at(1, 0)))
	}
	if tables := len(p.client.tables) + len(p.client.spare); tables > maxDistance+2 {
		t.Errorf("%d tables", tables)
	}
}

func FuzzDecodeFrame(f *testing.F) {
	f.Add(fullFrame().AppendWire(nil))
	f.Add(newCrowd(1, 5, 60).step().AppendWire(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		frame, err := DecodeFrame(data)
		if err != nil {
			return
		}
		if len(frame.Entities)*minEntityBytes+len(frame.Cosmetics)*minCosmeticBytes > len(data) {
			t.Fatalf("%d bytes made %d entities and %d cosmetics", len(data), len(frame.Entities), len(frame.Cosmetics))
		}
		if len(frame.Entities) > 0 {
			newPipe(frame.Entities[0].ID, 40, 1).send(t, frame)
		}
	})
}

func FuzzDecodeInputs(f *testing.F) {
	var seed Inputs
	seed.Append(Input{1, 2, 3, 4, []byte("north")})
	f.Add(seed.AppendWire(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		batch, err := DecodeInputs(data)
		if err != nil {
			return
		}
		inputs := slices.Collect(batch.All())
		if len(inputs) != batch.Len() || slices.ContainsFunc(inputs, func(in Input) bool { return len(in.Data) > MaxInput }) {
			t.Fatalf("a batch of %d yields %+v", batch.Len(), inputs)
		}
	})
}

func FuzzReadInputs(f *testing.F) {
	for _, body := range readGolden(f).Inputs {
		f.Add([]byte(body.Body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		b, _ := ReadInputs(body)
		count, last := 0, uint32(0)
		for number, data := range b.All() {
			if count++; count > MaxRepeatedInputs || number <= last || len(data) > MaxInput {
				t.Fatalf("input %d is number %d, after %d, with %d bytes", count, number, last, len(data))
			}
			last = number
		}
	})
}
