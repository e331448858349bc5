package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// complete fills in the defaults and checks the rest.
func complete(c *clustered.Config) error {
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
