package simulation

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/audit"
	"github.com/waystone-engine/waystone/internal/simulation/pb"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

// checks hold the promises. They know only what players were told, what handlers saw, and what the
// database answered and holds.
type checks struct {
	*testing.T
	run *run

	mu      sync.Mutex
	epochs  map[string]uint64
	saved   map[string][]int
	shardOf map[step]world.Address
	fates   map[string]fate
}

type step struct {
	player world.Address
	number uint32
}

// fate is how many stamps a parcel collects on its way, and whether it must or may have been sent.
type fate struct {
	stamps    int
	must, may bool
}

func newChecks(t *testing.T, r *run) *checks {
	return &checks{T: t, run: r, epochs: map[string]uint64{}, saved: map[string][]int{}, shardOf: map[step]world.Address{}, fates: map[string]fate{}}
}

func (c *checks) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *checks) broken(promise, format string, args ...any) {
	c.Helper()
	c.run.logger.Error("BROKEN", "promise", promise)
	c.Errorf("%s: %s", promise, fmt.Sprintf(format, args...))
}

func (c *checks) contents() *store.Contents {
	contents, err := c.run.Database.Contents(context.Background())
	if err != nil {
		c.Error(err)
	}
	return contents
}

func (c *checks) stamps() map[string]int {
	stamps := map[string]int{}
	for actor, data := range c.contents().Records {
		var record messages.Record
		var state pb.Stamps
		if proto.Unmarshal(data, &record) != nil || proto.Unmarshal(record.GetScript().GetState(), &state) != nil {
			c.Errorf("%s is damaged", actor)
		}
		for _, id := range state.GetIds() {
			stamps[id]++
		}
	}
	return stamps
}

func (c *checks) toldSaved(player string, waypoint int) {
	if err := audit.Waypoints(c.contents(), map[string][]int{player: {waypoint}}); err != nil {
		c.broken("confirmed is never lost", "%v", err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.saved[player] = append(c.saved[player], waypoint)
}

func (c *checks) spawned(player string, waypoints []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waypoint := range c.saved[player] {
		if !slices.Contains(waypoints, waypoint) {
			c.broken("confirmed is never lost", "%s spawned without waypoint %d", player, waypoint)
		}
	}
}

func (c *checks) ended(parcel *pb.Parcel, lasting bool, err error) {
	unknown := errors.Is(err, client.ErrUnknown)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		c.broken("each command ends", "%s has no result", parcel.GetId())
	case unknown && c.run.calm:
		c.broken("unknown only after a crash", "%s: %v", parcel.GetId(), err)
	case err == nil && lasting && c.stamps()[parcel.GetId()] == 0:
		c.broken("confirmed is never lost", "%s is done before it is saved", parcel.GetId())
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fates[parcel.GetId()] = fate{stamps: 1 + len(parcel.GetRoute()), must: err == nil && (lasting || c.run.calm), may: err == nil || unknown}
}

func (c *checks) committed(request *messages.StoreRequest, reply *messages.StoreReply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if loaded := reply.GetLoaded(); loaded != nil {
		c.epochs[request.GetLoad().GetActor()] = loaded.GetEpoch()
	}
	save := request.GetSave()
	if newest := c.epochs[save.GetActor()]; reply.GetSaved().GetOutcome() == messages.SaveOutcome_SAVE_OUTCOME_COMMITTED && save.GetEpoch() < newest {
		c.broken("one owner", "%s was saved under epoch %d, after a load under %d", save.GetActor(), save.GetEpoch(), newest)
	}
}

func (c *checks) stepped(player, shard world.Address, number uint32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if other, seen := c.shardOf[step{player, number}]; seen && (other != shard || c.run.calm) {
		c.broken("one owner", "input %d of %s acted in %s and in %s", number, player, other, shard)
	}
	c.shardOf[step{player, number}] = shard
}

func (c *checks) dropped(player string, why error) {
	if c.run.logger.Info("a login has ended", "player", player, "why", why); c.run.calm {
		c.broken("a planned stop drops nobody", "%s: %v", player, why)
	}
}

func (c *checks) stopped(node string, err error) {
	if err != nil && c.run.calm {
		c.broken("a planned stop loses nothing", "%s: %v", node, err)
	}
}

func (c *checks) atEnd() {
	if err := audit.Waypoints(c.contents(), c.saved); err != nil {
		c.broken("confirmed is never lost", "%v", err)
	}
	stamps := c.stamps()
	for id, f := range c.fates {
		switch got := stamps[id]; {
		case got > f.stamps:
			c.broken("nothing is doubled", "%s has %d stamps for %d stops", id, got, f.stamps)
		case got > 0 && got < f.stamps:
			c.broken("a post takes effect exactly once", "%s has %d stamps for %d stops", id, got, f.stamps)
		case got > 0 && !f.may:
			c.broken("a refused command has no effect", "%s has run", id)
		case got == 0 && f.must:
			c.broken("confirmed is never lost", "%s was done, and has left no trace", id)
		}
	}
	if len(stamps) < players || len(c.saved) == 0 {
		c.Errorf("the run shows nothing: %d parcels, and saved waypoints of %d players", len(stamps), len(c.saved))
	}
}

// checkReplays holds that game code gives the same result from the same inputs.
func checkReplays(t *testing.T, recordings string) {
	if recordings == "" {
		return
	}
	files, _ := filepath.Glob(filepath.Join(recordings, "*.replay"))
	total := 0
	for _, file := range files {
		ticks, err := waystonetest.Replay(newGame(func(_, _ world.Address, _ uint32) {}), file)
		if total += ticks; err != nil {
			t.Errorf("game code is plain: %s: %v", filepath.Base(file), err)
		}
	}
	if total == 0 {
		t.Error("nothing was recorded")
	}
}
