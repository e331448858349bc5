// Package assembly owns what a process needs to put the gateway and the worker of actors/ to work.
// It is kept here so that it is no part of a game's API.
package assembly

import (
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

// GatewayConfig is what a Gateway needs. All but Node and Keys may be left zero.
type GatewayConfig struct {
	// Node must know the codecs of frames and inputs.
	Node   clustered.Node
	Keys   *keys.Ring
	Corker transport.Corker
	Stats  *stats.Node
	Logger hclog.Logger

	// Rewind prices claims. It must be one that rewind.NewBudget takes.
	Rewind rewind.Policy
	// CommandsPerSecond is what each client may keep up. The default is 60.
	CommandsPerSecond float64
	// BytesPerSecond is each client's budget for snapshots. The default is 32,000.
	BytesPerSecond int
	// MaxConnections is where new logins are refused. The default is 10,000.
	MaxConnections int
	// NoRewind judges every claim at the newest tick, for comparison.
	NoRewind bool
}

// Gateway is the connections of one incarnation of a node. It is safe for concurrent use.
type Gateway interface {
	transport.Acceptor
	transport.Drainer
	// Count is the number of connections, with those that are saying their last words.
	Count() int
	// StopAccepting refuses every link from now on. Those who are connected play on.
	StopAccepting()
	// Redirect stops accepting, and asks every client to resume elsewhere until it has.
	Redirect()
	// CloseAll stops accepting, tells every client why its login ends, and logs it out. Count reaches
	// zero within about a second.
	CloseAll(closed *messages.Closed)
	// Close drops every connection with no word to its client or its character, as a crash would.
	Close()
}
