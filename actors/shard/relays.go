package shard

import (
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// relays are the actors that get the shard's frames: one on each node where its players are connected.
type relays []relay

type relay struct {
	peer    *messages.Peer
	pid     *actor.PID
	expires time.Time
}

func (r *relays) watch(watch *messages.Watch, now time.Time) {
	switch i := slices.IndexFunc(*r, func(known relay) bool { return proto.Equal(known.peer, watch.GetRelay()) }); {
	case i >= 0 && watch.GetStop():
		*r = slices.Delete(*r, i, i+1)
	case i >= 0:
		(*r)[i].expires = now.Add(watchLife)
	case !watch.GetStop() && len(*r) < maxRelays:
		*r = append(*r, relay{watch.GetRelay(), clustered.PID(watch.GetRelay()), now.Add(watchLife)})
	}
}

func (r *relays) expire(now time.Time) {
	*r = slices.DeleteFunc(*r, func(known relay) bool { return now.After(known.expires) })
}

func (r *relays) peers() (peers []*messages.Peer) {
	for _, known := range *r {
		peers = append(peers, known.peer)
	}
	return peers
}

func (r *relays) restore(peers []*messages.Peer, now time.Time) {
	for _, peer := range peers {
		r.watch(&messages.Watch{Relay: peer}, now)
	}
}
