package node

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// Store sends a request to the persistence workers until one succeeds, or the context ends.
func (n *Node) Store(ctx context.Context, request *messages.StoreRequest) (*messages.StoreReply, error) {
	address := func(self *actor.PID) (*actor.PID, proto.Message) {
		return clustered.Store(), &messages.StoreRequest{ReplyTo: self.GetId(), Number: 1, Body: request.GetBody()}
	}
	return exchange(ctx, n, address, func(reply *messages.StoreReply) error {
		if reply.GetError() != "" {
			return errors.New(reply.GetError())
		}
		return nil
	})
}

// Inspect asks a character about itself, which starts it if it is not running.
func (n *Node) Inspect(ctx context.Context, character string) (*messages.Profile, error) {
	return n.askCharacter(ctx, character, func(self *messages.Peer) proto.Message { return &messages.Inspect{ReplyTo: self} })
}

// Kick ends a character's login, and with erase, deletes it for good. It returns once that is saved.
func (n *Node) Kick(ctx context.Context, character, reason string, erase bool) (*messages.Profile, error) {
	return n.askCharacter(ctx, character, func(self *messages.Peer) proto.Message {
		return &messages.Kick{ReplyTo: self, Reason: reason, Erase: erase}
	})
}

func (n *Node) askCharacter(ctx context.Context, character string, request func(*messages.Peer) proto.Message) (*messages.Profile, error) {
	if err := script.CheckName("character", character); err != nil {
		return nil, err
	}
	address := func(self *actor.PID) (*actor.PID, proto.Message) {
		return clustered.Named(messages.KindCharacter + "/" + character), request(clustered.PeerOf(self))
	}
	return exchange(ctx, n, address, func(*messages.Profile) error { return nil })
}

// exchange repeats a request from outside the actors until a reply passes a check.
func exchange[R proto.Message](
	ctx context.Context, n *Node, address func(self *actor.PID) (to *actor.PID, request proto.Message), check func(R) error,
) (none R, err error) {
	member, err := n.Cluster()
	if err != nil {
		return none, err
	}
	replies, root := make(chan R, replyMailbox), member.System().Root
	self := root.Spawn(mailbox.Props(func() actor.Actor { return collector[R](replies) }, mailbox.Options{Limit: replyMailbox, Inline: true}))
	defer root.Stop(self)
	repeat := time.NewTicker(repeatEvery)
	defer repeat.Stop()
	err = errors.New("no answer came")
	for root.Send(address(self)); ; {
		select {
		case reply := <-replies:
			if err = check(reply); err == nil {
				return reply, nil
			}
		case <-repeat.C:
			root.Send(address(self))
		case <-ctx.Done():
			return none, fmt.Errorf("%w (%w)", err, ctx.Err())
		}
	}
}

type collector[R any] chan R

func (c collector[R]) Receive(ctx actor.Context) {
	if reply, ok := ctx.Message().(R); ok {
		select {
		case c <- reply:
		default:
		}
	}
}
