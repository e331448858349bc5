package script

import (
	"errors"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// Simulation is the side of a world that its shard drives. The same calls in the same order give
// the same world, which is what a replay relies on.
type Simulation interface {
	// Restore fills an empty world. After a crash, players are inert until they Enter again.
	Restore(record *messages.WorldRecord, inert bool)
	// Capture copies the world, and returns a function that any goroutine may call to encode the copy.
	Capture() func() *messages.WorldRecord

	// Enter starts or confirms a visit. An earlier visit of the character ends.
	Enter(*messages.Enter) (entity uint32, err error)
	// Leave ends a visit, or an earlier one.
	Leave(*messages.Leave) *messages.Left
	Unlocked(*messages.Unlocked)
	Input(snapshot.Input)
	// Run passes a call to its handler. A command needs its sender to be a player here.
	Run(*messages.Call) (reply proto.Message, err error)
	// Step runs one tick. It calls applied, if that is not nil, with each input that it uses.
	Step(applied func(*messages.InputRecord)) *snapshot.Frame

	Players() int
	Entities() int
	// Visit returns a character's visit, and whether it still waits for the character to confirm it.
	Visit(character string) (visit uint64, inert bool)
	Visits() iter.Seq[string]
	// Unsaved yields each character's unlocks that are not known to be saved: all of them, or only
	// those of characters that have unlocked more since the last call.
	Unsaved(all bool) iter.Seq2[string, []*messages.Page]
	// InvalidInputs returns how many inputs were refused since it was last called.
	InvalidInputs() int
}

// Errors of a Simulation.
var (
	ErrFull    = errors.New("the shard is full")
	ErrStale   = errors.New("a later visit or login has begun")
	ErrNotHere = errors.New("the player is not in this shard")
)
