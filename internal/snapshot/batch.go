package snapshot

import (
	"bytes"
	"fmt"
	"iter"
)

// InputsWireName is the name under which batches travel between nodes. A new layout needs a new name.
const InputsWireName = "waystone.inputs.1"

// maxInputOverhead is the most bytes that an input takes in a batch, beside its data.
const maxInputOverhead = 5 + 10 + 10 + 5 + 2

// Input is one input on its way from a connection to a shard.
type Input struct {
	Entity     uint32
	Run, Login uint64
	Number     uint32
	Data       []byte // at most MaxInput bytes; may be empty
}

// Inputs is one node's batch of inputs for one shard.
//
// Append to it, send it, and never touch it again: the shard reads it on another goroutine, and
// may keep the Data of its inputs. The zero value is an empty batch.
type Inputs struct {
	wire  []byte
	count int
}

// NewInputs returns an empty batch with room for about size bytes. With the [Inputs.Size] of the
// batch before, a batch costs two allocations.
func NewInputs(size int) *Inputs {
	size = max(0, min(size, MaxBatch))
	return &Inputs{wire: make([]byte, 0, size+size/4+2*maxInputOverhead)}
}

// Append copies an input into the batch. It returns false, and adds nothing, if the data is longer
// than MaxInput or the batch is near MaxBatch bytes: send that one and start another.
func (b *Inputs) Append(in Input) bool {
	if len(in.Data) > MaxInput || len(b.wire)+maxInputOverhead+len(in.Data) > MaxBatch {
		return false
	}
	b.wire = appendUvarints(b.wire, uint64(in.Entity), in.Run, in.Login, uint64(in.Number))
	b.wire = appendSized(b.wire, in.Data)
	b.count++
	return true
}

// Len returns the number of inputs.
func (b *Inputs) Len() int { return b.count }

// Size returns the bytes that the batch takes.
func (b *Inputs) Size() int { return len(b.wire) }

// All yields the inputs in the order in which they were appended.
func (b *Inputs) All() iter.Seq[Input] {
	return func(yield func(Input) bool) {
		r := byteReader{rest: b.wire}
		for len(r.rest) > 0 {
			if !yield(r.input()) {
				return
			}
		}
	}
}

// Lazy tells a mailbox not to wake the shard: its next tick takes the batch.
func (b *Inputs) Lazy() {}

// WireName returns [InputsWireName].
func (b *Inputs) WireName() string { return InputsWireName }

// AppendWire appends the batch for another node.
func (b *Inputs) AppendWire(dst []byte) []byte { return append(dst, b.wire...) }

// DecodeInputs reads what [Inputs.AppendWire] wrote. It does not keep data.
func DecodeInputs(data []byte) (*Inputs, error) {
	if len(data) > MaxBatch {
		return nil, fmt.Errorf("%w batch of inputs: %d bytes is over the limit of %d", ErrMalformed, len(data), MaxBatch)
	}
	count := 0
	for r := (byteReader{rest: data}); len(r.rest) > 0; count++ {
		if r.input(); r.bad {
			return nil, fmt.Errorf("%w batch of inputs: input %d is cut short or out of range", ErrMalformed, count)
		}
	}
	return &Inputs{wire: bytes.Clone(data), count: count}, nil
}

func (r *byteReader) input() Input {
	return Input{Entity: r.uint32(), Run: r.uint64(), Login: r.uint64(), Number: r.uint32(), Data: r.sized(MaxInput)}
}
