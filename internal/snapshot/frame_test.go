package snapshot

import (
	"errors"
	"math"
	"reflect"
	"testing"
)

func fullFrame() *Frame {
	return &Frame{
		Node: "node-a", Epoch: 3, Run: 2, Tick: math.MaxUint64,
		Entities: []Entity{{ID: 1}, {
			ID: math.MaxUint32, Pos: [3]int32{MaxPosition, -MaxPosition, 1}, Vel: [3]int32{-MaxVelocity, MaxVelocity, 2},
			Yaw: AngleSteps - 1, Pitch: 5, Teleports: 255, Team: MaxTeam, LookType: 1 << 31, Look: []byte("look"),
			HiddenFrom: 1 << 63, LastInput: 9,
		}},
		Cosmetics: []Cosmetic{{}, {Type: 7, Payload: []byte("spark"), To: 1, Pos: [3]int32{1, -2, 3}, Radius: 40}},
	}
}

func TestAFrameCrossesNodesUnchanged(t *testing.T) {
	for _, want := range []func() *Frame{fullFrame, func() *Frame { return &Frame{Entities: []Entity{{}}, Cosmetics: []Cosmetic{{}}} }} {
		wire := want().AppendWire(nil)
		got, err := DecodeFrame(wire)
		clear(wire)
		if err != nil || !reflect.DeepEqual(got, want()) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestABadFrameIsRefused(t *testing.T) {
	whole := fullFrame().AppendWire(nil)
	bad := [][]byte{append(whole, 0), {0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f}}
	for n := range whole {
		bad = append(bad, whole[:n])
	}
	for _, e := range []Entity{
		{ID: 1}, {ID: 2, Pos: [3]int32{-MaxPosition - 1}}, {ID: 2, Vel: [3]int32{MaxVelocity + 1}},
		{ID: 2, Yaw: AngleSteps}, {ID: 2, Team: MaxTeam + 1}, {ID: 2, Look: make([]byte, MaxLook+1)},
	} {
		bad = append(bad, frameOf(1, at(1, 0), e).AppendWire(nil))
	}
	for _, wire := range bad {
		if _, err := DecodeFrame(wire); !errors.Is(err, ErrMalformed) {
			t.Errorf("%x gave %v", wire, err)
		}
	}
}
