package node

import (
	"context"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/actors/character"
	"github.com/waystone-engine/waystone/actors/connection"
	"github.com/waystone-engine/waystone/actors/gameplay"
	"github.com/waystone-engine/waystone/actors/shard"
	"github.com/waystone-engine/waystone/cluster"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/messages"
)

// incarnation is all that a node drops when it is evicted. Its sockets stay.
type incarnation struct {
	cluster clustered.Node
	gateway assembly.Gateway
}

func (n *Node) join(ctx context.Context, succeeds bool) error {
	c := &n.config
	member, err := cluster.Join(ctx, clustered.Config{
		Bus: c.Bus, Members: c.Members, Owners: c.Owners, Subjects: c.Subjects,
		Name: c.Name, Game: c.Game.Name, UDP: c.UDP, HTTP: c.HTTP, KeyIDs: c.Keys.IDs, Succeeds: succeeds,
		Kinds: n.kinds(), Logger: c.Logger, Stats: c.Stats,
		Codecs: []clustered.Codec{
			{Name: snapshot.FrameWireName, Decode: func(data []byte) (any, error) { return snapshot.DecodeFrame(data) }},
			{Name: snapshot.InputsWireName, Decode: func(data []byte) (any, error) { return snapshot.DecodeInputs(data) }},
		},
	})
	if err != nil {
		return err
	}
	n.current.Store(&incarnation{cluster: member, gateway: connection.NewGateway(assembly.GatewayConfig{
		Node: member, Keys: c.Keys, Corker: n.udp, Stats: c.Stats, Logger: c.Logger,
		Rewind: c.Game.Rewind, CommandsPerSecond: c.Game.CommandsPerSecond,
		BytesPerSecond: c.Limits.BytesPerSecond, MaxConnections: c.Limits.MaxConnections, NoRewind: c.Limits.NoRewind,
	})})
	return nil
}

func (n *Node) kinds() map[string]clustered.Kind {
	game := n.config.Game
	env := lasting.Env{Game: game, Stats: n.config.Stats, Logger: n.config.Logger, Clock: n.config.Clock}
	kinds := map[string]clustered.Kind{
		messages.KindCharacter: character.Kind(env),
		messages.KindShard:     shard.Kind(env, n.config.Recordings),
		messages.KindDirector:  shard.DirectorKind(game),
	}
	for name, actors := range game.Actors {
		kinds[name] = gameplay.Kind(env, actors)
	}
	for name, producer := range game.Plain {
		kinds[name] = gameplay.PlainKind(producer.(actor.Producer))
	}
	return kinds
}

func (i *incarnation) close() {
	i.gateway.Close()
	i.cluster.Close()
}

// door passes the transports' links to the gateway of whichever incarnation is current.
type door struct{ node *Node }

func (d door) Admit(ticket keys.Ticket) *messages.Closed {
	if current := d.node.current.Load(); current != nil {
		return current.gateway.Admit(ticket)
	}
	return &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, Reason: errRejoining.Error()}
}

func (d door) Accept(ticket keys.Ticket, hello *messages.Hello, link transport.Link) transport.Receiver {
	if current := d.node.current.Load(); current != nil {
		return current.gateway.Accept(ticket, hello, link)
	}
	return nil
}

func (d door) Drained() {
	if current := d.node.current.Load(); current != nil {
		current.gateway.Drained()
	}
}

// refuseLogin says why a new login could get no link here.
func (d door) refuseLogin() string { return d.Admit(keys.Ticket{}).GetReason() }
