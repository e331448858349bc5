package clustered

import (
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/messages"
)

// No node has these addresses, which lack an incarnation.
const (
	NamedAddress = "named"
	StoreAddress = "store"
)

// Named returns the PID of the actor called "kind/name", wherever it runs. Mail starts the actor if
// need be. It cannot be watched or stopped through this PID.
//
// A PID remembers the node that first used it, so two nodes in one process must not share one. On a
// hot path, keep it and use it again.
func Named(name string) *actor.PID { return actor.NewPID(NamedAddress, name) }

// Store returns the PID that passes a *messages.StoreRequest to a persistence worker. The
// *messages.StoreReply comes to the actor on this node whose id is the request's ReplyTo.
func Store() *actor.PID { return actor.NewPID(StoreAddress, StoreAddress) }

// PeerOf puts a PID in a form that a message can hold.
func PeerOf(pid *actor.PID) *messages.Peer {
	if pid == nil {
		return nil
	}
	return &messages.Peer{Address: pid.Address, Id: pid.Id}
}

// PID undoes PeerOf. Mail to the PID of a nil peer is dropped.
func PID(peer *messages.Peer) *actor.PID { return actor.NewPID(peer.GetAddress(), peer.GetId()) }

// NodeName returns the name of the node that has an address.
func NodeName(address string) string {
	name, _, _ := strings.Cut(address, "@")
	return name
}
