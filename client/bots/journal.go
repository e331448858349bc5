package bots

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"sync"

	"github.com/waystone-engine/waystone/client"
)

// journal writes each line in one Write as it happens, so that a run that is killed leaves all
// that its bots were told. After a failure it writes no more.
type journal struct {
	mu  sync.Mutex
	out io.Writer // nil for no journal
	err error
}

func (j *journal) spawned(spawn client.Spawn, extra func(client.Spawn) map[string]any) {
	if j.out == nil {
		return
	}
	line := map[string]any{}
	if extra != nil {
		maps.Copy(line, extra(spawn))
	}
	line["event"], line["character"], line["waypoints"] = "spawned", spawn.Character, spawn.Waypoints
	j.write(line)
}

func (j *journal) saved(character, scene string, waypoint int) {
	if j.out == nil {
		return
	}
	j.write(struct {
		Event     string `json:"event"`
		Character string `json:"character"`
		Scene     string `json:"scene"`
		Waypoint  int    `json:"waypoint"`
	}{"saved", character, scene, waypoint})
}

func (j *journal) write(line any) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.err != nil {
		return
	}
	if err := json.NewEncoder(j.out).Encode(line); err != nil {
		j.err = fmt.Errorf("writing the journal: %w", err)
	}
}

func (j *journal) failure() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.err
}
