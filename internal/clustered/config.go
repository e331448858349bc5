package clustered

import (
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Codec decodes a hot message that is not protobuf. The message has the methods WireName() string
// and AppendWire([]byte) []byte. Within a node it is passed as it is.
type Codec struct {
	// Name is the message's WireName.
	Name string
	// Decode may keep the bytes.
	Decode func([]byte) (any, error)
}

// Config is what a node needs to join.
type Config struct {
	// Bus carries mail. If it is a bus.Lossy too, a loss brings Changed.
	Bus             bus.Bus
	Members, Owners bus.Bucket
	Subjects        messages.Subjects

	// Name is unique among the live nodes. Game must be the same on all of them.
	Name, Game string
	// UDP and HTTP are where clients reach the node.
	UDP, HTTP string
	// KeyIDs returns the ids of the node's keys, the sealing key's first. Every heartbeat calls it.
	KeyIDs func() []string

	Kinds  map[string]Kind
	Codecs []Codec

	Logger hclog.Logger
	Stats  *stats.Node

	// Succeeds says that a member with this name is the caller's dead predecessor, as when the caller
	// holds the lock on their data folder. Join then does not wait to see it stay silent.
	Succeeds bool
}
