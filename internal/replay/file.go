// Package replay records all that happens to a shard, and runs such a recording again.
//
// A file is the line "waystone replay 1", a ReplayStart, and then ReplaySteps, each of them
// preceded by its length as a varint.
package replay

import (
	"hash/fnv"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

const (
	magic = "waystone replay 1\n"
	// maxMessage bounds one message of a file, in bytes. It is the largest checkpoint.
	maxMessage = 64 << 20
	// maxFile is the size in bytes at which a recording stops.
	maxFile = 1 << 30
	// maxBehind is how many steps may wait for the disk. Past it the recording stops, as a tick never waits.
	maxBehind = 8192
)

// capture returns a shard's state, less the inputs that wait: a recording has each where it is applied.
func capture(s *script.Script, world script.Simulation) (*messages.Record, error) {
	state, err := s.Capture()
	entities := world.Capture()()
	for _, entity := range entities.GetEntities() {
		if player := entity.GetPlayer(); player != nil {
			player.Inputs = nil
		}
	}
	return &messages.Record{Script: state, Body: &messages.Record_World{World: entities}}, err
}

func digest(s *script.Script, world script.Simulation) uint64 {
	record, _ := capture(s, world) // A state that cannot be encoded counts as none, both times.
	data, _ := proto.MarshalOptions{Deterministic: true}.Marshal(record)
	hash := fnv.New64a()
	_, _ = hash.Write(data) // A hash never fails.
	return hash.Sum64()
}
