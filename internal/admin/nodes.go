package admin

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/messages"
)

func (s *Service) status(context.Context, None) (status NodeStatus, err error) {
	status.Node, status.Shards = s.config.Reports()
	return status, nil
}

// survey asks every member for its status. One that does not answer is Silent.
func (s *Service) survey(ctx context.Context) ([]clustered.Member, []NodeStatus, error) {
	self, err := s.config.Node.Cluster()
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	members := slices.SortedFunc(slices.Values(self.Members()), func(a, b clustered.Member) int { return monitor.CompareNames(a.Name, b.Name) })
	statuses := make([]NodeStatus, len(members))
	var asking sync.WaitGroup
	for i, member := range members {
		asking.Go(func() {
			var err error
			if statuses[i], err = Status.AskNode(ctx, s.config.Client, member.Name, None{}); err != nil {
				statuses[i].Node = monitor.Node{Node: member.Name, State: monitor.Silent}
			}
		})
	}
	asking.Wait()
	return members, statuses, nil
}

func (s *Service) nodes(ctx context.Context, _ None) (NodeList, error) {
	members, statuses, err := s.survey(ctx)
	list := NodeList{Nodes: []Member{}}
	for i, member := range members {
		list.Nodes = append(list.Nodes, Member{statuses[i].Node, member.UDP, member.HTTP})
	}
	return list, err
}

func (s *Service) shards(ctx context.Context, _ None) (ShardList, error) {
	_, statuses, err := s.survey(ctx)
	list := ShardList{Shards: []monitor.Shard{}}
	for _, status := range statuses {
		list.Shards = append(list.Shards, status.Shards...)
		if status.Node.State == monitor.Silent {
			list.Silent = append(list.Silent, status.Node.Node)
		}
	}
	slices.SortStableFunc(list.Shards, func(a, b monitor.Shard) int { return monitor.CompareNames(a.Shard, b.Shard) })
	return list, err
}

// move passes the order on to the shard's node.
func (s *Service) move(ctx context.Context, order MoveOrder) (Moved, error) {
	if err := s.checkMove(order); err != nil {
		return Moved{}, err
	}
	owner, err := s.nodeOf(ctx, order.Shard)
	if err != nil {
		return Moved{}, err
	}
	if owner == "" {
		return Moved{}, errorf(http.StatusNotFound, "shard %q is not running: see `waystone shards`", order.Shard)
	}
	return Move.AskNode(ctx, s.config.Client, owner, order)
}

func (s *Service) moveOwn(ctx context.Context, order MoveOrder) (Moved, error) {
	if err := s.checkMove(order); err != nil {
		return Moved{}, err
	}
	self, err := s.config.Node.Cluster()
	if err != nil {
		return Moved{}, err
	}
	s.config.Logger.Info("an operator moves a shard", "shard", order.Shard, "to", order.Node)
	switch err := self.Move(ctx, messages.KindShard+"/"+order.Shard, order.Node); {
	case err != nil && ctx.Err() != nil:
		return Moved{}, errorf(http.StatusServiceUnavailable, "%v: it moves once it can save", err)
	case err != nil:
		return Moved{}, errorf(http.StatusConflict, "%v", err)
	}
	return Moved{Shard: order.Shard, From: s.config.Name, To: order.Node}, nil
}

func (s *Service) checkMove(order MoveOrder) error {
	_, _, err := s.config.Game.SceneOf(order.Shard)
	if err != nil {
		return errorf(http.StatusBadRequest, "shard %.100q is not a SCENE/INSTANCE of this game: %v", order.Shard, err)
	}
	if err := bus.CheckName("node", order.Node); err != nil {
		return errorf(http.StatusBadRequest, "%v", err)
	}
	return nil
}

// nodeOf returns the node that runs a shard, or "".
func (s *Service) nodeOf(ctx context.Context, shard string) (string, error) {
	self, err := s.config.Node.Cluster()
	if err != nil {
		return "", err
	}
	owner, found, err := self.Owner(ctx, messages.KindShard+"/"+shard)
	if !found {
		return "", err
	}
	return owner.Name, err
}

func (s *Service) drain(context.Context, None) (Drained, error) {
	s.config.Logger.Info("an operator drains this node")
	if err := s.config.Drain(); err != nil {
		return Drained{}, errorf(http.StatusInternalServerError, "node %q stopped without saving everything: %v", s.config.Name, err)
	}
	return Drained{s.config.Name}, nil
}

func (s *Service) logLevel(_ context.Context, change Level) (NodeLevel, error) {
	logger := s.config.Logger
	if change.Level != "" {
		level := hclog.LevelFromString(change.Level)
		if level == hclog.NoLevel {
			return NodeLevel{}, errorf(http.StatusBadRequest, "there is no log level %.40q: use trace, debug, info, warn, error or off", change.Level)
		}
		logger.Warn("an operator changes the log level", "to", level.String())
		logger.SetLevel(level)
	}
	return NodeLevel{s.config.Name, logger.GetLevel().String()}, nil
}
