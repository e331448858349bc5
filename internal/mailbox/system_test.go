package mailbox

import (
	"log/slog"
	"runtime"
	"testing"

	"github.com/asynkron/protoactor-go/actor"
)

func TestActorsThatCameAndWentLeaveNoMemory(t *testing.T) {
	live := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	before := live()
	registry := NewSystem(slog.New(slog.DiscardHandler)).ProcessRegistry
	for range 50_000 {
		pid, _ := registry.Add(&actor.ActorProcess{}, registry.NextId())
		registry.Remove(pid)
	}
	if kept := live() - before; kept > 1<<20 {
		t.Errorf("the system keeps %d bytes", kept)
	}
	if _, found := registry.GetLocal("deadletter"); !found {
		t.Error("the library's own processes are lost")
	}
}
