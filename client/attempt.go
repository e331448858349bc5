package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/dial"
	"github.com/waystone-engine/waystone/messages"
)

// dialer is what one attempt at a link hands on to the next.
type dialer struct {
	logins logins
	links  uint32 // handshakes so far
	// The URL that the player logged in at, and the address that its first link went to.
	url, firstAddress string
}

// attempt says where and how to try for a link.
type attempt struct {
	address        string // host:port for UDP, a base URL for WebSocket
	ticket, secret []byte
	// The time for the handshake, and then for the node to reach the character.
	handshake, welcome time.Duration
}

var errNoWelcome = errors.New("the node took the link, but did not welcome the player")

// nodeRefusal is a refusal in the handshake. It speaks for one node, whatever its code.
type nodeRefusal struct{ *CloseError }

func (r nodeRefusal) Unwrap() error { return r.CloseError }

// shakeHands makes a link from a new local port. The node knows nothing of it until establish.
func (c *Client) shakeHands(ctx context.Context, a attempt) (dial.Conn, error) {
	if len(a.secret) != secretSize {
		return nil, fmt.Errorf("the node gave a secret of %d bytes, not %d", len(a.secret), secretSize)
	}
	c.dialer.links++
	c.mu.Lock()
	hello := &messages.Hello{
		Link: c.dialer.links, Received: &messages.Cursor{Stream: c.cursor.stream, Seq: c.cursor.seq},
		Visit: c.view.GetVisit(), Epoch: c.view.GetEpoch(),
	}
	c.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, a.handshake)
	defer cancel()
	conn, err := c.dial(ctx, a, hello)
	if refusal := new(dial.RefusedError); errors.As(err, &refusal) {
		return nil, nodeRefusal{closeError(refusal.Closed)}
	} else if err != nil {
		return nil, err
	}
	conn = &metered{Conn: conn, transport: c.options.Transport, loss: c.options.Loss, traffic: &c.traffic}
	if c.options.Latency > 0 {
		conn = delay(conn, c.options.Latency)
	}
	return conn, nil
}

func (c *Client) dial(ctx context.Context, a attempt, hello *messages.Hello) (dial.Conn, error) {
	network, secret := c.options.Network, [secretSize]byte(a.secret)
	if c.options.Transport == WebSocket {
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		return dial.WebSocket(ctx, &http.Client{Transport: network, CheckRedirect: stay}, a.address, a.ticket, secret, hello)
	}
	socket, err := network.DialUDP(ctx, a.address)
	if err != nil {
		return nil, err
	}
	return dial.UDP(ctx, socket, a.ticket, secret, hello)
}

// establish runs a link as a candidate. If it returns nil, the link has become the client's own.
func (c *Client) establish(ctx context.Context, conn dial.Conn, a attempt) error {
	l := &line{client: c, conn: conn, address: a.address, opened: time.Now(), decided: make(chan struct{})}
	if err := c.startLine(ctx, l); err != nil {
		_ = conn.Close()
		return err
	}
	beat := time.NewTicker(link.AckDelay)
	defer beat.Stop()
	for {
		if decided, err := c.tendCandidate(ctx, l, a); decided {
			return err
		}
		select {
		case <-l.decided:
		case <-ctx.Done():
		case <-beat.C:
		}
	}
}

func (c *Client) startLine(ctx context.Context, l *line) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	// From its first packet on the link may attach, which ends the one before: there is no way back.
	c.resume.owed = true
	c.workers.Go(l.read)
	return nil
}

func (c *Client) tendCandidate(ctx context.Context, l *line, a attempt) (decided bool, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch now := time.Now(); {
	case l.welcomed:
		return true, nil
	case ctx.Err() != nil:
		l.drop(ctx.Err())
	case now.Sub(l.opened) > a.welcome || l.silence(now) > silenceLimit+a.handshake:
		l.drop(errNoWelcome)
	case l.endpoint.LastHeard().IsZero():
		l.write(now) // The node takes the link at its first packet, so a loss must not wait for a keep-alive.
	default:
		l.flush(now)
	}
	return l.lost != nil, l.lost
}

// switchTo makes a welcomed line the client's own.
func (c *Client) switchTo(l *line, welcome *messages.Welcome) {
	if l.welcomed {
		return
	}
	if err := c.dialing.Err(); err != nil {
		l.drop(err)
		return
	}
	if old := c.line; old != nil {
		old.drop(errors.New("a newer link has replaced it"))
		c.counters.resumes++
	} else {
		c.character, c.timer = welcome.GetCharacter(), time.AfterFunc(link.AckDelay, c.onTimer)
	}
	l.welcomed, l.node = true, welcome.GetNode()
	close(l.decided)
	c.line, c.budget = l, budget{welcome.GetBudget(), l.now}
	c.resume.pass, c.resume.owed, c.resume.failure = welcome.GetResume(), false, nil
	c.pending.relink()
}

// handshakeTime is what one address may cost in a round of attempts, counted from 0.
func (c *Client) handshakeTime(round int, roundTrip time.Duration) time.Duration {
	trips := 2 // the handshake, and one for luck
	if c.options.Transport == WebSocket {
		trips += 3 // TCP, TLS and the upgrade
	}
	return doubled(handshakeTimeout, round, maxHandshakeTimeout) + time.Duration(trips)*max(roundTrip, 2*c.options.Latency)
}

// pauseAfter is the wait after a round. It is spread, so that a node's clients do not come as one.
func pauseAfter(round int, longest time.Duration) time.Duration {
	pause := doubled(firstPause, round, longest)
	return pause/2 + rand.N(pause/2)
}

func doubled(d time.Duration, times int, limit time.Duration) time.Duration {
	for ; times > 0 && d < limit; times-- {
		d *= 2
	}
	return min(d, limit)
}
