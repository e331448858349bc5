package cluster

import (
	"crypto/rand"
	"strings"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

// No node has these addresses, which lack an incarnation.
const (
	namedAddress = "named"
	storeAddress = "store"
)

// Named returns the PID of the actor called "kind/name", wherever it runs. Mail starts the actor if
// need be. It cannot be watched or stopped through this PID.
//
// A PID remembers the node that first used it, so two nodes in one process must not share one. On a
// hot path, keep it and use it again.
func Named(name string) *actor.PID { return actor.NewPID(namedAddress, name) }

// Store returns the PID that passes a *messages.StoreRequest to a persistence worker. The
// *messages.StoreReply comes to the actor on this node whose id is the request's ReplyTo.
func Store() *actor.PID { return actor.NewPID(storeAddress, storeAddress) }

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

// newAddress names one incarnation, so that a restarted node gets none of the last one's mail. Its
// 60 random bits need only differ from that node's other lives.
func newAddress(name string) string { return name + "@" + strings.ToLower(rand.Text()[:12]) }

// isAddress says whether an address is safe as a token of a subject.
func isAddress(address string) bool {
	name, incarnation, _ := strings.Cut(address, "@")
	return bus.CheckName("node", name) == nil && bus.CheckName("incarnation", incarnation) == nil
}
