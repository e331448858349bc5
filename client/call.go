package client

import (
	"context"
	"fmt"

	"google.golang.org/protobuf/proto"
)

// Call is a command on its way. A game that does not care for the outcome may drop it.
type Call struct {
	done  chan struct{}
	reply proto.Message
	err   error
}

func newCall() *Call { return &Call{done: make(chan struct{})} }

func (c *Call) finish(reply proto.Message, err error) *Call {
	c.reply, c.err = reply, err
	close(c.done)
	return c
}

// Done is closed when the call has its outcome, after which Wait does not block.
func (c *Call) Done() <-chan struct{} { return c.done }

// Wait returns the outcome. With a nil error the command ran, and reply is what its handler
// replied: nil if that was nothing, or of a type that this program does not have. An error is
//
//   - a *Refusal if the command had no effect;
//   - ErrUnknown, by errors.Is, if nobody can tell whether it ran;
//   - ctx's error if ctx ended first, which does not cancel the command;
//   - anything else, such as ErrBusy or the error of a closed client, if it was never sent.
func (c *Call) Wait(ctx context.Context) (reply proto.Message, err error) {
	select {
	case <-c.done:
	case <-ctx.Done():
	}
	select {
	case <-c.done: // An outcome wins over a context that has ended too.
		return c.reply, c.err
	default:
		return nil, fmt.Errorf("waiting for a command's result: %w", ctx.Err())
	}
}
