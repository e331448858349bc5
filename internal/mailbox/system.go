package mailbox

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
)

// NewSystem returns an actor system whose memory follows the number of its actors.
func NewSystem(logger *slog.Logger) *actor.ActorSystem {
	current := slog.New(slog.DiscardHandler) // The system announces its start, which tells an operator nothing.
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return current }))
	*current = *logger

	// The library spreads PIDs over 1,024 buckets of 32 maps. They take 5 MiB, and 9 more as actors come
	// and go, since a map keeps the room of its first entry. One bucket is enough.
	registry := system.ProcessRegistry.LocalPIDs
	first := registry.LocalPIDs[0]
	for _, bucket := range registry.LocalPIDs[1:] {
		bucket.IterCb(first.Set)
	}
	registry.LocalPIDs = append(registry.LocalPIDs[:0:0], first)
	return system
}
