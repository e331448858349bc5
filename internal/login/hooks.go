package login

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/hashicorp/go-hclog"
)

var errPanicked = errors.New("the server failed while checking this login: its log has the cause")

// hooks calls the game's functions so that a slow or broken one costs only its own logins.
type hooks struct {
	turns  chan struct{} // holds one value for each call that is running
	logger hclog.Logger
}

type hookResult struct {
	account string
	err     error
}

// call runs hook on a goroutine of its own, and gives up on it after hookTimeout. The token is kept
// out of what is logged.
func (h hooks) call(ctx context.Context, name, token string, hook func(context.Context) (string, error)) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, hookTimeout)
	defer cancel()
	select {
	case h.turns <- struct{}{}:
	case <-ctx.Done():
		return "", fmt.Errorf("%s had no turn among %d running calls: %w", name, maxHookCalls, ctx.Err())
	}

	done := make(chan hookResult, 1)
	go func() {
		result := hookResult{err: errPanicked}
		defer func() {
			if value := recover(); value != nil {
				h.logger.Error("a login hook panicked", "hook", name, "panic", without(token, fmt.Sprint(value)), "stack", string(debug.Stack()))
			}
			<-h.turns
			done <- result
		}()
		result.account, result.err = hook(ctx)
	}()

	select {
	case result := <-done:
		if result.err != nil && !errors.Is(result.err, errPanicked) && ctx.Err() != nil {
			break // Its error is the timeout's doing, however it is worded.
		}
		return result.account, result.err
	case <-ctx.Done():
	}
	return "", fmt.Errorf("%s did not answer: %w", name, ctx.Err())
}

// failure returns the refusal for an error that is no verdict on the player, or else nil.
func failure(err error) *refusal {
	switch {
	case errors.Is(err, errPanicked):
		return hookPanicked.because(errPanicked.Error())
	case errors.Is(err, ErrUnavailable), errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return undecided.because(ErrUnavailable.Error())
	}
	return nil
}

func without(token, text string) string {
	if token == "" {
		return text
	}
	return strings.ReplaceAll(text, token, "[token]")
}
