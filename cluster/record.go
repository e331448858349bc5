package cluster

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
)

var (
	errLost  = errors.New("the record is no longer this node's")
	errStale = errors.New("the bucket's replica is behind")
)

// memberRecord is a node's heartbeat, under its name.
type memberRecord struct {
	Address  string   `json:"address"`
	Game     string   `json:"game"`
	Keys     []string `json:"keys,omitempty"`
	Kinds    []string `json:"kinds,omitempty"`
	UDP      string   `json:"udp,omitempty"`
	HTTP     string   `json:"http,omitempty"`
	Load     int      `json:"load,omitempty"`
	Spread   int      `json:"spread,omitempty"` // how many Spread actors bear the load
	Draining bool     `json:"draining,omitempty"`
	// Losses grows each time that mail to or from the node may have been lost.
	Losses uint64 `json:"losses,omitempty"`
}

// mismatch says why two nodes cannot be in one cluster, or returns nil.
func (r memberRecord) mismatch(other memberRecord) error {
	holds := func(a, b []string) bool { return len(b) == 0 || slices.Contains(a, b[0]) }
	switch {
	case r.Game != other.Game:
		return fmt.Errorf("node %q runs another game, %q and not %q: give each game its own --cluster", clustered.NodeName(other.Address), other.Game, r.Game)
	case !holds(r.Keys, other.Keys) || !holds(other.Keys, r.Keys):
		return fmt.Errorf("node %q has another key, with ids %q against %q here: each node's --key-file must hold the first key of the other's",
			clustered.NodeName(other.Address), other.Keys, r.Keys)
	}
	return nil
}

// ownerRecord names the incarnation that runs an actor. It is also the part that both records share.
type ownerRecord struct {
	Address string `json:"address"`
}

func encode[R memberRecord | ownerRecord](record R) []byte {
	data, _ := json.Marshal(record) // Strings and numbers always encode.
	return data
}

// addressIn returns the address in either record, or "" if it has none.
func addressIn(entry bus.Entry) string {
	var record ownerRecord
	if json.Unmarshal(entry.Value, &record) != nil {
		return ""
	}
	return record.Address
}

// ownerKey makes any name safe as a key.
func ownerKey(name string) string { return base64.RawURLEncoding.EncodeToString([]byte(name)) }

// onOwn runs a compare-and-swap on a record of this node's. A conflict does not prove the record
// lost, because one of the node's own writes may have landed after it timed out. Nor does
// a stale read, so this one goes to the bucket's leader.
func (n *incarnation) onOwn(ctx context.Context, b timedBucket, key string, revision uint64, write func(revision uint64) error) error {
	if err := write(revision); !errors.Is(err, bus.ErrConflict) {
		return err
	}
	entry, err := b.latest(ctx, key)
	switch {
	case errors.Is(err, bus.ErrNotFound), err == nil && addressIn(entry) != n.address:
		return errLost
	case err != nil:
		return err
	}
	if err := write(entry.Revision); !errors.Is(err, bus.ErrConflict) {
		return err
	}
	return errStale
}

// rewrite replaces a record of this node's, and returns its new revision.
func (n *incarnation) rewrite(ctx context.Context, b timedBucket, key string, value []byte, revision uint64) (written uint64, err error) {
	err = n.onOwn(ctx, b, key, revision, func(revision uint64) error {
		written, err = b.swap(ctx, key, value, revision)
		return err
	})
	return written, err
}
