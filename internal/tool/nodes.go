package tool

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/monitor"
)

func nodes(flags *cli.Flags) action {
	return request(flags, requestTimeout, bare(admin.Nodes), func(list admin.NodeList) string {
		return table("NODE,STATE,SHARDS,PLAYERS,CONNECTIONS,CHARACTERS,UP,UDP,HTTP", "No node is a member.", list.Nodes, func(m admin.Member) []any {
			return []any{m.Node.Node, m.State, m.Shards, m.Players, m.Connections, m.Characters, time.Duration(m.UptimeSeconds) * time.Second, m.UDP, m.HTTP}
		})
	})
}

func shards(flags *cli.Flags) action {
	return request(flags, requestTimeout, bare(admin.Shards), func(list admin.ShardList) string {
		text := shardTable(list.Shards)
		if len(list.Silent) > 0 {
			text += linef("The shards of these nodes are missing, as they did not answer: %s.", strings.Join(list.Silent, ", "))
		}
		return text
	})
}

func shardTable(shards []monitor.Shard) string {
	return table("SHARD,NODE,PLAYERS,ENTITIES,TICK P99,OVERRUNS,EPOCH,TICK", "No shard is running.", shards, func(s monitor.Shard) []any {
		return []any{s.Shard, s.Node, s.Players, s.Entities, ms(s.TickP99Ms), s.TickOverruns, s.Epoch, s.Tick}
	})
}

func drain(flags *cli.Flags) action {
	ask := func(ctx context.Context, c admin.Client, args []string) (admin.Drained, error) {
		return admin.Drain.AskNode(ctx, c, args[0], admin.None{})
	}
	return request(flags, drainTimeout, ask, func(d admin.Drained) string { return linef("Node %s has stopped, with everything saved.", d.Node) })
}

func move(flags *cli.Flags) action {
	ask := func(ctx context.Context, c admin.Client, args []string) (admin.Moved, error) {
		return admin.Move.Ask(ctx, c, admin.MoveOrder{Shard: args[0], Node: args[1]})
	}
	return request(flags, requestTimeout, ask, func(m admin.Moved) string {
		if m.From == m.To {
			return linef("Shard %s is on node %s already.", m.Shard, m.To)
		}
		return linef("Shard %s has moved from node %s to node %s.", m.Shard, m.From, m.To)
	})
}

type levelList struct {
	Nodes []admin.NodeLevel `json:"nodes"`
}

func logLevel(flags *cli.Flags) action {
	return request(flags, requestTimeout, askLevels, func(list levelList) string {
		return table("NODE,LEVEL", "No node is a member.", list.Nodes, func(l admin.NodeLevel) []any { return []any{l.Node, l.Level} })
	})
}

func askLevels(ctx context.Context, c admin.Client, args []string) (list levelList, err error) {
	var change admin.Level
	var names []string
	if len(args) > 0 {
		change.Level, names = args[0], args[1:]
	}
	if len(names) == 0 {
		members, err := admin.Nodes.Ask(ctx, c, admin.None{})
		if err != nil {
			return list, err
		}
		for _, member := range members.Nodes {
			if member.State != monitor.Silent {
				names = append(names, member.Node.Node)
			}
		}
	}
	failures := map[string]error{} // All nodes refuse a bad level in the same words.
	for _, name := range names {
		level, failure := admin.LogLevel.AskNode(ctx, c, name, change)
		if failure != nil && failures[failure.Error()] == nil {
			failures[failure.Error()], err = failure, errors.Join(err, failure)
		}
		list.Nodes = append(list.Nodes, level)
	}
	return list, err
}
