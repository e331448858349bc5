package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/messages"
)

// Connect logs a player in, and returns once its character has spawned and the first snapshot has
// come. ctx bounds only that; end the login with Close.
//
// It fails with a *LoginError if a node refuses the player, a *CloseError if the game does, and
// ErrUnreachable if no URL answers at all. While nodes answer but are busy, starting or draining,
// it keeps trying until ctx ends.
func Connect(ctx context.Context, options Options) (*Client, error) {
	options, err := options.checked()
	if err != nil {
		return nil, err
	}
	c := newClient(options)
	if err = c.logIn(ctx); err == nil {
		err = c.awaitSpawn(ctx)
	}
	if err != nil {
		c.Close()
		return nil, err
	}

	spawned := make(chan struct{})
	go func() {
		defer close(c.done)
		if options.OnSpawn != nil {
			options.OnSpawn(*c.spawn)
		}
		close(spawned)
		c.callbacks.run()
		c.workers.Wait()
	}()
	<-spawned
	return c, nil
}

func newClient(options Options) *Client {
	c := &Client{
		options: options, callbacks: newCallbacks(), waypoints: waypoints{}, next: new(timeline),
		ready: make(chan struct{}), ended: make(chan struct{}), done: make(chan struct{}),
	}
	c.dialing, c.hangUp = context.WithCancel(context.Background())
	c.dialer.logins = logins{options: &c.options, resting: map[string]rest{}}
	c.resume.urgent = make(chan struct{}, 1)
	c.tellSnapshot = c.onSnapshot
	return c
}

// logIn goes round the URLs until a link is welcomed.
func (c *Client) logIn(ctx context.Context) error {
	var worst error // the failure that says most
	for round := 0; ; round++ {
		hopeful := false
		for _, url := range c.options.URLs {
			err := c.logInAt(ctx, url, round)
			if err == nil {
				return nil
			}
			kind := classify(err)
			if kind == final {
				return err
			}
			if worst == nil || ctx.Err() == nil && kind >= classify(worst) {
				worst = err
			}
			// A node that has answered once may be restarting.
			hopeful = hopeful || kind == passing || kind == unanswered && round > 0
		}
		if !hopeful && ctx.Err() == nil {
			return worst
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up logging in (%w): %w", ctx.Err(), worst)
		case <-time.After(pauseAfter(round, lastPause)):
		}
	}
}

func (c *Client) logInAt(ctx context.Context, url string, round int) error {
	granted, err := c.dialer.logins.ask(ctx, url)
	if err != nil {
		return err
	}
	addresses := granted.UDP
	if c.options.Transport == WebSocket {
		addresses = []string{url}
	}
	err = &LoginError{URL: url, Status: http.StatusOK, Reason: "the node has no UDP address: use WebSocket"}
	for _, address := range addresses {
		c.dialer.url, c.dialer.firstAddress = url, address
		a := attempt{
			address: address, ticket: granted.Ticket, secret: granted.Secret,
			handshake: c.handshakeTime(round+1, 0), welcome: firstWelcomeTimeout,
		}
		var conn dial.Conn
		if conn, err = c.shakeHands(ctx, a); err == nil {
			err = c.establish(ctx, conn, a)
		}
		if err == nil || classify(err) == final {
			return err
		}
		err = fmt.Errorf("linking to %s: %w", address, err)
	}
	return err
}

func (c *Client) awaitSpawn(ctx context.Context) error {
	select {
	case <-c.ready:
		return nil
	case <-c.ended:
		return c.Err()
	case <-ctx.Done():
		return fmt.Errorf("logged in, but not yet spawned in a shard: %w", ctx.Err())
	}
}

// failure is what an error means for further attempts to log in. A higher one says more.
type failure int

const (
	unanswered failure = iota // nobody is at this URL
	misplaced                 // this URL will not do, but another may
	passing                   // the same may work in a moment
	final                     // no node will take this player
)

func classify(err error) failure {
	var (
		login   *LoginError
		closed  *CloseError
		refusal nodeRefusal
		version *dial.VersionError
	)
	switch {
	case errors.Is(err, ErrUnreachable):
		return unanswered
	case errors.As(err, &login) && !login.temporary():
		if login.Code == "" {
			return misplaced
		}
		return final
	case errors.As(err, &version):
		return misplaced
	case errors.As(err, &refusal) && refusal.endsLogin():
		return misplaced
	case errors.As(err, &closed) && closed.endsLogin():
		return final
	}
	return passing
}

func (e *CloseError) endsLogin() bool {
	return e.Code != CloseCode(messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE)
}
