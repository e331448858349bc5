package client_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
	"github.com/waystone-engine/waystone/messages"
)

const tick = time.Second / scripted.TickRate

var draining = &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, Reason: "the node is draining"}

// stage is a scripted server in virtual time.
type stage struct {
	*testing.T
	*scripted.Server
}

func onStage(t *testing.T, nodes int, story func(stage)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		server := scripted.Start(nodes)
		t.Cleanup(server.Close)
		story(stage{t, server})
	})
}

// try connects ada, unless the options name somebody else.
func (s stage) try(options client.Options) (*client.Client, error) {
	if options.Guest == "" {
		options.Guest = "ada"
	}
	if options.URLs == nil {
		options.URLs = s.URLs()
	}
	options.Network = s.Server
	ctx, cancel := context.WithTimeout(s.Context(), 30*time.Second)
	defer cancel()
	c, err := client.Connect(ctx, options)
	if err == nil {
		s.Cleanup(c.Close)
	}
	return c, err
}

func (s stage) connect(options client.Options) *client.Client {
	s.Helper()
	c, err := s.try(options)
	if err != nil {
		s.Fatal(err)
	}
	return c
}

// ada runs f on that player while the server stands still.
func (s stage) ada(f func(*scripted.Player)) { s.Do(func() { f(s.Players["ada"]) }) }

// holdCommands leaves all commands unanswered.
func (s stage) holdCommands() {
	s.Do(func() { s.Handle = func(*scripted.Player, *messages.Command) *messages.Result { return nil } })
}

// walk sends an input a tick.
func (s stage) walk(c *client.Client, speed float64, ticks int) {
	s.Helper()
	for range ticks {
		if _, err := c.Input(wrapperspb.Double(speed)); err != nil {
			s.Fatal(err)
		}
		time.Sleep(tick)
	}
}

func (s stage) outcome(call *client.Call) error {
	ctx, cancel := context.WithTimeout(s.Context(), 20*time.Second)
	defer cancel()
	_, err := call.Wait(ctx)
	return err
}

func equal[T comparable](s stage, what string, got, want T) {
	s.Helper()
	if got != want {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func equalLists[T comparable](s stage, what string, got []T, want ...T) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func as[E error](s stage, err error) E {
	s.Helper()
	found, ok := errors.AsType[E](err)
	if !ok {
		s.Fatalf("got error %v, want a %T", err, found)
	}
	return found
}

// heard collects what callbacks are told.
type heard[T any] struct {
	mu    sync.Mutex
	items []T
}

func (h *heard[T]) add(item T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.items = append(h.items, item)
}

func (h *heard[T]) all() []T {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.items)
}
