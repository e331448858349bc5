package cluster

import (
	"errors"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// tidy keeps the node's cache, and the owners bucket, from growing with every name ever used. The
// member whose name sorts first sweeps the bucket.
func (n *incarnation) tidy() {
	swept := time.Now()
	for sleep(n.life, tidyInterval) && n.gate.pass() {
		n.forgetUnused()
		if n.members.view().members[0].Address != n.address || !n.orphans.Swap(false) && time.Since(swept) < sweepInterval {
			continue
		}
		swept = time.Now()
		if err := n.sweep(); err != nil {
			n.logger.Debug("could not delete the owner records of ended nodes", "error", err)
			n.orphans.Store(true)
		}
	}
}

// sweep deletes the records of actors that have had no mail since their node ended.
func (n *incarnation) sweep() error {
	entries, err := n.owners.list(n.life, sweepTimeout)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		alive, err := n.members.alive(n.life, addressIn(entry))
		if err == nil && !alive {
			err = n.owners.remove(n.life, entry.Key, entry.Revision)
		}
		if err != nil && !errors.Is(err, bus.ErrConflict) {
			return err
		}
	}
	return nil
}
