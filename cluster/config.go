package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Kind is a sort of named actor.
type Kind struct {
	// New makes the actor, on the actor's own goroutine.
	New func(*Lease) actor.Actor
	// Spread places a new actor on the least loaded node, and lets it be moved to even out the load.
	// Any other starts on the node that first sends to it.
	Spread bool
}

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

// complete fills in the defaults and checks the rest.
func (c *Config) complete() error {
	c.Subjects = cmp.Or(c.Subjects, messages.DefaultSubjects)
	if c.Logger == nil {
		c.Logger = hclog.NewNullLogger()
	}
	if c.Stats == nil {
		c.Stats = stats.NewNode()
	}
	if c.KeyIDs == nil {
		c.KeyIDs = func() []string { return nil }
	}
	if c.Bus == nil || c.Members == nil || c.Owners == nil {
		return errors.New("a node needs a bus and both buckets")
	}
	for name, kind := range c.Kinds {
		if name == "" || strings.Contains(name, "/") || kind.New == nil {
			return fmt.Errorf("kind %q is not valid: it needs a name without '/', and a New function", name)
		}
	}
	if err := bus.CheckName("cluster", string(c.Subjects)); err != nil {
		return err
	}
	return bus.CheckName("node", c.Name)
}

// splitName parts an actor's name into its kind and its name within the kind.
func splitName(name string) (kind, rest string, ok bool) {
	kind, rest, _ = strings.Cut(name, "/")
	return kind, rest, kind != "" && rest != "" && len(name) <= maxName && utf8.ValidString(name)
}
