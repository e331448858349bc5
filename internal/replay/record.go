package replay

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Folder holds one recording for each epoch of each shard, named SCENE.INSTANCE.EPOCH.replay.
type Folder struct {
	dir     string
	logger  hclog.Logger
	writers sync.WaitGroup
}

// OpenFolder makes the folder if it is not there.
func OpenFolder(dir string, logger hclog.Logger) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the folder for recordings: %w", err)
	}
	return &Folder{dir: dir, logger: logger}, nil
}

// Wait returns once every closed recording is on disk.
func (f *Folder) Wait() { f.writers.Wait() }

// Recorder takes a shard's steps. A nil Recorder records nothing.
type Recorder struct {
	script *script.Script
	logger hclog.Logger
	steps  chan *messages.ReplayStep // nil once closed
}

// Record starts a recording from a shard's present state.
func (f *Folder) Record(s *script.Script, world script.Simulation, epoch uint64, recovered bool) *Recorder {
	_, shard := script.Split(s.Self)
	record, _ := capture(s, world) // The state has just been encoded, when it was loaded or created.
	start := &messages.ReplayStart{Game: s.Game.Name, Shard: shard, SchemaVersion: s.Kind.Version, Record: record, Recovered: recovered}
	path := filepath.Join(f.dir, fmt.Sprintf("%s.%d.replay", strings.ReplaceAll(shard, "/", "."), epoch))
	steps, logger := make(chan *messages.ReplayStep, maxBehind), f.logger.With("file", path)
	f.writers.Go(func() {
		if err := write(path, start, steps); err != nil {
			logger.Error("the recording has stopped", "error", err)
		}
	})
	return &Recorder{script: s, logger: logger, steps: steps}
}

func write(path string, start *messages.ReplayStart, steps <-chan *messages.ReplayStep) (err error) {
	file, err := os.OpenFile(filepath.Clean(path), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	defer func() { err = errors.Join(err, out.Flush(), file.Close()) }()
	_, _ = out.WriteString(magic) // The writer keeps its first error.
	size, err := protodelim.MarshalTo(out, start)
	if err != nil {
		return err
	}
	for step := range steps {
		written, err := protodelim.MarshalTo(out, step)
		if err == nil && len(steps) == 0 {
			err = out.Flush() // So that a crash leaves the ticks that led to it.
		}
		if err != nil {
			return err
		}
		if size += written; size > maxFile {
			return fmt.Errorf("it has reached %d bytes", maxFile)
		}
	}
	return nil
}

// Step records something that is about to happen.
func (r *Recorder) Step(step *messages.ReplayStep) {
	if r == nil || r.steps == nil {
		return
	}
	step.NowMs = r.script.Now.UnixMilli()
	select {
	case r.steps <- step:
	default:
		r.logger.Error("the recording has stopped, because the disk does not keep up")
		r.Close()
	}
}

// Tick runs one tick of a world, and records it.
func (r *Recorder) Tick(world script.Simulation) *snapshot.Frame {
	if r == nil || r.steps == nil {
		return world.Step(nil)
	}
	tick := &messages.ReplayTick{}
	// Deferred, so that a tick that panics is recorded too, with the inputs that led to it.
	defer r.Step(&messages.ReplayStep{Body: &messages.ReplayStep_Tick{Tick: tick}})
	frame := world.Step(func(input *messages.InputRecord) { tick.Inputs = append(tick.Inputs, input) })
	tick.Digest = digest(r.script, world)
	return frame
}

// Close ends the recording.
func (r *Recorder) Close() {
	if r != nil && r.steps != nil {
		close(r.steps)
		r.steps = nil
	}
}
