package snapshot

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"reflect"
	"regexp"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the golden file")

const (
	goldenPath = "../../testdata/golden/snapshots.json"
	goldenView = 7
)

// docs/snapshots.md describes this layout.
type golden struct {
	Snapshots []goldenSequence `json:"snapshots"`
	Inputs    []goldenInputs   `json:"inputs"`
}

type goldenSequence struct {
	Name  string       `json:"name"`
	View  uint32       `json:"view"`
	Steps []goldenStep `json:"steps"`
}

type goldenStep struct {
	About     string           `json:"about"`
	Body      hexBytes         `json:"body"`
	Result    string           `json:"result"`
	Tick      uint64           `json:"tick,omitempty"`
	LastInput uint32           `json:"last_input,omitempty"`
	Entities  []goldenEntity   `json:"entities,omitempty"`
	Cosmetics []goldenCosmetic `json:"cosmetics,omitempty"`
}

type goldenEntity struct {
	ID        uint32   `json:"id"`
	Tick      uint64   `json:"tick"`
	Pos       [3]int32 `json:"pos"`
	Vel       [3]int32 `json:"vel"`
	Yaw       uint16   `json:"yaw"`
	Pitch     uint16   `json:"pitch"`
	Teleports uint8    `json:"teleports"`
	LookType  uint32   `json:"look_type"`
	Look      hexBytes `json:"look"`
}

type goldenCosmetic struct {
	Type    uint32   `json:"type"`
	Payload hexBytes `json:"payload"`
}

type goldenInputs struct {
	About     string     `json:"about"`
	Body      hexBytes   `json:"body"`
	Malformed bool       `json:"malformed,omitempty"`
	View      uint8      `json:"view,omitempty"`
	First     uint32     `json:"first,omitempty"`
	Inputs    []hexBytes `json:"inputs,omitempty"`
}

type hexBytes string

func (h hexBytes) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, []byte(h)), nil }

func (h *hexBytes) UnmarshalText(text []byte) error {
	b, err := hex.AppendDecode(nil, text)
	*h = hexBytes(b)
	return err
}

func readGolden(t testing.TB) (g golden) {
	t.Helper()
	data, err := os.ReadFile(goldenPath)
	if err == nil {
		err = json.Unmarshal(data, &g)
	}
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func decodeStep(d *Decoder, about string, body []byte) goldenStep {
	step := goldenStep{About: about, Body: hexBytes(body), Result: "shown"}
	s, err := d.Decode(body)
	switch {
	case errors.Is(err, ErrNoBaseline):
		step.Result = "no_baseline"
	case err != nil:
		step.Result = "malformed"
	case s == nil:
		step.Result = "ignored"
	case s.Late:
		step.Result = "late"
	}
	if s == nil {
		return step
	}
	step.Tick, step.LastInput = s.Tick, s.LastInput
	for _, e := range s.Entities {
		step.Entities = append(step.Entities, goldenEntity{e.ID, e.Tick, e.Pos, e.Vel, e.Yaw, e.Pitch, e.Teleports, e.LookType, hexBytes(e.Look)})
	}
	for _, c := range s.Cosmetics {
		step.Cosmetics = append(step.Cosmetics, goldenCosmetic{c.Type, hexBytes(c.Payload)})
	}
	return step
}

func TestTheGoldenFileIsCurrent(t *testing.T) {
	data, err := json.MarshalIndent(golden{goldenSequences(t), goldenInputBodies()}, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	// One entity a line.
	data = regexp.MustCompile(`(?s)\{\s+"id".*?\}`).ReplaceAllFunc(data, func(entity []byte) []byte {
		return bytes.Join(bytes.Fields(entity), nil)
	})
	data = append(data, '\n')
	if *update {
		if err := os.WriteFile(goldenPath, data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(goldenPath); !bytes.Equal(bytes.ReplaceAll(stored, []byte("\r"), nil), data) {
		t.Error("the bytes have changed: if clients can still read them, run this test with -update")
	}
}

func TestGoldenSnapshotsDecode(t *testing.T) {
	for _, sequence := range readGolden(t).Snapshots {
		var d Decoder
		d.Reset(sequence.View)
		for _, want := range sequence.Steps {
			if got := decodeStep(&d, want.About, []byte(want.Body)); !reflect.DeepEqual(got, want) {
				t.Errorf("%s:\n got %+v\nwant %+v", sequence.Name, got, want)
			}
		}
	}
}

func TestGoldenInputsAreReadAndWritten(t *testing.T) {
	for _, want := range readGolden(t).Inputs {
		b, err := ReadInputs([]byte(want.Body))
		if errors.Is(err, ErrMalformed) != want.Malformed {
			t.Errorf("%s: got %v", want.About, err)
		}
		if want.Malformed {
			continue
		}
		got := goldenInputs{About: want.About, View: b.View}
		q := InputQueue{view: want.View, newest: want.First - 1, settled: want.First - 1}
		for number, data := range b.All() {
			got.First, got.Inputs = number-uint32(len(got.Inputs)), append(got.Inputs, hexBytes(data))
			push(t, &q, string(data))
		}
		body, _ := q.Encode(nil, fullRoom)
		if got.Body = hexBytes(body); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
