package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
)

func (n *incarnation) Owner(ctx context.Context, name string) (clustered.Member, bool, error) {
	if _, _, ok := splitName(name); !ok {
		return clustered.Member{}, false, fmt.Errorf("%.80q is not an actor's name: write KIND/NAME, in at most %d bytes of UTF-8", name, maxName)
	}
	address := n.address
	if n.leaseOf(name) == nil {
		entry, err := n.owners.get(ctx, ownerKey(name))
		if errors.Is(err, bus.ErrNotFound) {
			return clustered.Member{}, false, nil
		}
		if address = addressIn(entry); err == nil {
			_, err = n.members.alive(ctx, address)
		}
		if err != nil {
			return clustered.Member{}, false, fmt.Errorf("cannot find the owner of %q: %w", name, err)
		}
	}
	if m, ok := n.members.view().find(address); ok {
		return m.public(), true, nil
	}
	return clustered.Member{}, false, nil
}
