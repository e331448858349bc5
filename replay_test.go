package waystone_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

var recordTo = flag.String("record", "", "a folder of testdata/released in which to record this build's replay")

// recorded is the game of the released recordings. It must never change.
func recorded() *waystone.Game[*number] {
	f := newFixture()
	waystone.OnInput(f.hall, func(t *tick, p *world.Player, step *number) {
		p.Pos.X += float64(step.GetValue() + t.Rand().Int64N(3))
	})
	waystone.OnCommand(f.hall, func(t *tick, p *world.Player, name *text) error {
		t.State.Value += t.Now().UnixMilli() % 1000
		_, err := t.Spawn(p.Pos, name)
		return err
	})
	return f.game
}

func releasedRecordings(tb testing.TB) []string {
	files, _ := filepath.Glob("testdata/released/*/*.replay")
	if len(files) == 0 {
		tb.Fatal("no release has a recording")
	}
	return files
}

func TestTheRecordingsOfEveryReleaseReplay(t *testing.T) {
	if *recordTo != "" {
		waystonetest.Run(t, recorded(), func(t *testing.T, w *waystonetest.World) {
			ann, bob := w.Join("ann"), w.Join("bob")
			ann.Hold(&number{Value: 2}, time.Second)
			do(t, ann, &text{Value: "cairn"})
			bob.Close()
			ann.Hold(&number{Value: -1}, time.Second)
		}, waystonetest.RecordTo(filepath.Join("testdata", "released", *recordTo)))
	}
	for _, file := range releasedRecordings(t) {
		if ticks, err := waystonetest.Replay(recorded(), file); err != nil || ticks < 40 {
			t.Errorf("%s: %d ticks, and %v", file, ticks, err)
		}
	}
}

func FuzzReplay(f *testing.F) {
	for _, file := range releasedRecordings(f) {
		data, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
		f.Add(data[:200])
	}
	game, err := (*script.Declaration)(recorded()).Finish()
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if ticks, _ := replay.Play(game, bytes.NewReader(data)); ticks > len(data) {
			t.Errorf("%d ticks from %d bytes", ticks, len(data))
		}
	})
}
