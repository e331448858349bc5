package admin

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go/micro"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Node is what the service needs of the node that it answers for. *node.Node describes the methods.
type Node interface {
	Cluster() (clustered.Node, error)
	Store(ctx context.Context, request *messages.StoreRequest) (*messages.StoreReply, error)
	Inspect(ctx context.Context, character string) (*messages.Profile, error)
	Kick(ctx context.Context, character, reason string, erase bool) (*messages.Profile, error)
}

// Config is what a service runs on.
type Config struct {
	Client
	Name    string
	Game    *script.Game
	Node    Node
	Stats   *stats.Node
	Reports func() (monitor.Node, []monitor.Shard)
	// Drain drains the node, and returns when that has ended. Several calls may wait for one drain.
	Drain func() error
	// Logger's level is the one that LogLevel changes.
	Logger hclog.Logger
}

// Service answers requests on behalf of one node.
type Service struct {
	config Config
	micro  micro.Service

	// intake is held while work is added, so that none is added once life has ended.
	intake  sync.Mutex
	life    context.Context
	end     context.CancelFunc
	working sync.WaitGroup
}

// Serve answers requests until Close.
func Serve(config Config) (_ *Service, err error) {
	s := &Service{config: config}
	s.micro, err = micro.AddService(config.NATS, micro.Config{
		Name: string(config.Cluster), Version: "1.0.0", Description: "Administers a Waystone cluster",
		Metadata: map[string]string{"node": config.Name, "game": config.Game.Name},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the admin service: %w", err)
	}
	s.life, s.end = context.WithCancel(context.Background())
	const anyNode = ""
	if err := errors.Join(
		handle(s, Nodes, anyNode, s.nodes),
		handle(s, Shards, anyNode, s.shards),
		handle(s, Move, anyNode, s.move),
		handle(s, Locate, anyNode, s.locate),
		handle(s, Inspect, anyNode, s.inspect),
		handle(s, Kick, anyNode, s.kick),
		handle(s, Delete, anyNode, s.delete),
		handle(s, Parked, anyNode, s.parked),
		handle(s, Retry, anyNode, s.retry),
		handle(s, Post, anyNode, s.post),
		handle(s, Status, config.Name, s.status),
		handle(s, Move, config.Name, s.moveOwn),
		handle(s, Drain, config.Name, s.drain),
		handle(s, LogLevel, config.Name, s.logLevel),
	); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot start the admin service: %w", err)
	}
	return s, nil
}

// start runs a piece of work unless the service is closing.
func (s *Service) start(work func()) bool {
	s.intake.Lock()
	defer s.intake.Unlock()
	if s.life.Err() != nil {
		return false
	}
	s.working.Go(work)
	return true
}

// Close takes no more requests, cuts short those that it has, and returns once they are answered.
func (s *Service) Close() {
	_ = s.micro.Stop() // It fails only with the connection, which takes the subscriptions with it.
	s.intake.Lock()
	s.end()
	s.intake.Unlock()
	s.working.Wait()
}
