package cluster

import (
	"maps"
	"slices"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/clustered"
)

// listeners are the unnamed actors that get Changed.
type listeners struct {
	mu   sync.Mutex
	byID map[string]*actor.PID
	// kept is how many were alive when that was last checked.
	kept int
}

func (n *incarnation) Notify(pid *actor.PID) {
	l := &n.listeners
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.byID) > 2*l.kept {
		n.forgetStoppedListeners()
	}
	l.byID[pid.Id] = pid
}

func (n *incarnation) forgetStoppedListeners() {
	maps.DeleteFunc(n.listeners.byID, func(id string, _ *actor.PID) bool {
		_, alive := n.system.ProcessRegistry.GetLocal(id)
		return !alive
	})
	n.listeners.kept = len(n.listeners.byID)
}

// spreadChanges has a goroutine of its own because listeners may run inline.
func (n *incarnation) spreadChanges() {
	for n.changed.await(n.life) && n.gate.pass() {
		var change any = clustered.Changed{Isolated: n.Isolated()}
		for _, l := range n.hosting.all() {
			l.post(change)
		}
		n.listeners.mu.Lock()
		n.forgetStoppedListeners()
		pids := slices.Collect(maps.Values(n.listeners.byID))
		n.listeners.mu.Unlock()
		for _, pid := range pids {
			n.system.Root.Send(pid, change)
		}
		sleep(n.life, changeSpacing)
	}
}
