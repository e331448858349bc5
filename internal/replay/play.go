package replay

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Play runs a recording through a game's handlers, and returns how many ticks it had. It stops at
// the first tick whose state is not the recorded one. A file that a crash cut short plays as far as it goes.
func Play(game *script.Game, file io.Reader) (ticks int, err error) {
	in, read := bufio.NewReader(file), protodelim.UnmarshalOptions{MaxSize: maxMessage}
	first, start := make([]byte, len(magic)), &messages.ReplayStart{}
	if _, err := io.ReadFull(in, first); err != nil || string(first) != magic {
		return 0, fmt.Errorf("this is not a recording: it does not begin with %q", magic)
	}
	if err := read.UnmarshalFrom(in, start); err != nil {
		return 0, fmt.Errorf("the recording's checkpoint is damaged: %w", err)
	}
	p, err := newPlayer(game, start)
	if err != nil {
		return 0, err
	}
	for {
		step := &messages.ReplayStep{}
		if err := read.UnmarshalFrom(in, step); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return p.ticks, nil
		} else if err != nil {
			return p.ticks, fmt.Errorf("the recording is damaged after %d ticks: %w", p.ticks, err)
		}
		if err := p.take(step); err != nil {
			return p.ticks, err
		}
	}
}

type player struct {
	script *script.Script
	world  script.Simulation
	ticks  int
}

func newPlayer(game *script.Game, start *messages.ReplayStart) (*player, error) {
	if start.GetGame() != game.Name {
		return nil, fmt.Errorf("the recording is of the game %.64q, not %q", start.GetGame(), game.Name)
	}
	scene, _, err := game.SceneOf(start.GetShard())
	if err != nil {
		return nil, err
	}
	s, err := script.New(game, scene.Kind, messages.KindShard+"/"+start.GetShard(), start.GetRecord().GetScript(), start.GetSchemaVersion(), time.Time{})
	if err != nil {
		return nil, err
	}
	p := &player{script: s, world: world.Simulate(scene, s)}
	p.world.Restore(start.GetRecord().GetWorld(), start.GetRecovered())
	return p, nil
}

func (p *player) take(step *messages.ReplayStep) error {
	p.script.Now = time.UnixMilli(step.GetNowMs()).UTC()
	p.script.Room = script.Room{Posts: math.MaxInt, Bytes: math.MaxInt, Timers: math.MaxInt}
	defer p.script.Flush(nil)
	// A refusal was one the first time too, and if not, the next digest says so.
	switch body := step.GetBody().(type) {
	case *messages.ReplayStep_Enter:
		_, _ = p.world.Enter(body.Enter)
	case *messages.ReplayStep_Leave:
		p.world.Leave(body.Leave)
	case *messages.ReplayStep_Unlocked:
		p.world.Unlocked(body.Unlocked)
	case *messages.ReplayStep_Call:
		_, _ = p.world.Run(body.Call)
	case *messages.ReplayStep_Tick:
		return p.tick(body.Tick)
	default:
		return fmt.Errorf("after %d ticks the recording has a step that this build does not know", p.ticks)
	}
	return nil
}

func (p *player) tick(tick *messages.ReplayTick) error {
	for _, input := range tick.GetInputs() {
		p.world.Input(snapshot.Input{Entity: input.GetEntity(), Login: input.GetLogin(), Number: input.GetNumber(), Data: input.GetData()})
	}
	if frame := p.world.Step(nil); digest(p.script, p.world) != tick.GetDigest() {
		return fmt.Errorf("tick %d is the first that differs from the recording of %s", frame.Tick, p.script.Self)
	}
	p.ticks++
	return nil
}
