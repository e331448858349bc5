package node

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

// Drain stops the node as planned. Readiness goes off, and after a delay in which balancers can
// notice, the actors move and the clients follow. The last node saves everything and tells its clients.
//
// A node that cannot save serves on until the context ends. The error then says what was unsaved.
func (n *Node) Drain(ctx context.Context, delay time.Duration) error {
	defer n.Close()
	n.draining.Store(true)
	pause(ctx, delay)
	n.stopWatching()
	n.watching.Wait()
	current := n.current.Load()
	if current == nil {
		return nil // It was evicted, and holds nothing.
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-current.cluster.Evicted():
			cancel()
		case <-ctx.Done():
		}
	}()

	current.gateway.StopAccepting()
	var err error
	if current.cluster.StartDraining(ctx) {
		err = current.handOver(ctx)
	} else {
		err = n.shutDown(ctx, current)
	}
	farewell, cancelFarewell := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancelFarewell()
	current.cluster.Leave(farewell)
	return err
}

func (i *incarnation) handOver(ctx context.Context) error {
	err := i.cluster.Drain(ctx)
	i.gateway.Redirect()
	hasPeers := func() bool {
		return slices.ContainsFunc(i.cluster.Members(), func(m clustered.Member) bool { return !m.Draining })
	}
	if i.awaitClients(ctx, redirectPatience, hasPeers); !hasPeers() {
		i.dismissClients(ctx) // The others are stopping too.
	}
	return err
}

func (n *Node) shutDown(ctx context.Context, current *incarnation) error {
	var unwritable error
	if len(current.cluster.Hosted()) > 0 {
		unwritable = n.awaitDatabase(ctx)
	}
	current.dismissClients(ctx)
	if err := current.cluster.Drain(ctx); err != nil && unwritable != nil {
		return fmt.Errorf("%w: %w", err, unwritable)
	} else if err != nil {
		return err
	}
	return nil
}

// awaitDatabase returns once a write has committed, so that players are not sent away by a node that cannot save them.
func (n *Node) awaitDatabase(ctx context.Context) error {
	load := &messages.Load{Actor: messages.KindProbe + "/last-node", Token: rand.Text()}
	for {
		reply, err := n.Store(ctx, &messages.StoreRequest{Body: &messages.StoreRequest_Load{Load: load}})
		if err != nil {
			return fmt.Errorf("the database confirms no write: %w", err)
		}
		if !reply.GetLoaded().GetStale() {
			return nil
		}
		load = &messages.Load{Actor: load.GetActor(), Token: load.GetToken(), ExpectedEpoch: reply.GetLoaded().GetEpoch()}
	}
}

func (i *incarnation) dismissClients(ctx context.Context) {
	i.gateway.CloseAll(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_SHUTDOWN, Reason: "the server is shutting down"})
	i.awaitClients(context.WithoutCancel(ctx), farewellTimeout, func() bool { return true })
}

// awaitClients waits until no connection is left, for a time at most, and while there is hope.
func (i *incarnation) awaitClients(ctx context.Context, patience time.Duration, hope func() bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for i.gateway.Count() > 0 && hope() {
		if !pause(ctx, pollEvery) {
			return
		}
	}
}
