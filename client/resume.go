package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// resumption is the state of the search for a new link. It is under the client's lock.
type resumption struct {
	pass *messages.Resume
	// owed says that a new link is needed even if the old one works: the node has asked for it, or
	// an attempt may have attached.
	owed      bool
	searching bool               // the goroutine that resumes is running
	downSince time.Time          // zero while the link works
	urgent    chan struct{}      // cuts a pause short when the link goes down
	desist    context.CancelFunc // abandons the handshake under way, if there is one
	failure   error              // of the last attempt
}

// watchLink starts a search when one is needed, and ends the login when that has taken too long.
func (c *Client) watchLink(now time.Time) {
	r := &c.resume
	if c.dialing.Err() != nil {
		return
	}
	switch works := c.line.works(now); {
	case works:
		r.downSince = time.Time{}
		if r.desist != nil && !r.owed {
			r.desist()
		}
	case r.downSince.IsZero():
		r.downSince = now
		if r.searching && len(r.urgent) == 0 {
			r.urgent <- struct{}{}
		}
	case now.Sub(r.downSince) >= giveUpAfter:
		cause := cmp.Or(r.failure, c.line.lost, errNoWelcome)
		c.end(fmt.Errorf("%w: no link has worked for %s: %s", ErrUnreachable, giveUpAfter, cause.Error()))
		return
	}
	if !r.searching && c.wantsLink(now) {
		r.searching = true
		c.workers.Go(c.search)
	}
}

func (c *Client) wantsLink(now time.Time) bool {
	return c.dialing.Err() == nil && (c.resume.owed || !c.line.works(now))
}

// lineLost decides what the end of a link means for the login.
func (c *Client) lineLost(l *line) {
	if c.line == nil {
		return // Connect decides.
	}
	now := time.Now()
	var closed *CloseError
	switch endsLogin := errors.As(l.lost, &closed) && closed.endsLogin(); {
	case l == c.line && (endsLogin || c.leaving):
		c.end(l.lost)
	case !l.welcomed && endsLogin && !c.line.works(now):
		// A link that works would be told so itself, and until then is not given up.
		c.end(l.lost)
	default:
		c.watchLink(now)
	}
}

// search goes round the addresses until the client has a link that it may keep.
func (c *Client) search() {
	for round := 0; ; round++ {
		for _, next := range c.destinations() {
			a, wanted := c.plan(round)
			if !wanted {
				return
			}
			if err := c.tryResume(next, a); err == nil {
				round = 0 // If this link fails at once too, that is no reason to be slow.
				break
			} else if !errors.Is(err, context.Canceled) {
				c.mu.Lock()
				c.resume.failure = err
				c.mu.Unlock()
			}
		}
		if _, wanted := c.plan(round); !wanted {
			return
		}
		select {
		case <-c.dialing.Done():
		case <-c.resume.urgent:
			round = -1
		case <-time.After(pauseAfter(round, c.longestPause())):
		}
	}
}

// destination is an address to try, or a URL at which a login names one.
type destination struct {
	address string
	viaURL  bool
}

// destinations lists other nodes before the present one, which is the likeliest to be the trouble.
// That is tried too: its flow may be all that died, and it may be a balancer.
func (c *Client) destinations() (list []destination) {
	c.mu.Lock()
	defer c.mu.Unlock()
	add := func(d destination) {
		if !slices.Contains(list, d) {
			list = append(list, d)
		}
	}
	others, complete := c.resume.pass.GetUdp(), reachable
	if c.options.Transport == WebSocket {
		others, complete = c.resume.pass.GetHttp(), reachableURL
	}
	for _, address := range append(slices.Clone(others[:min(len(others), maxFallbacks)]), c.dialer.firstAddress) {
		if address = complete(address, c.dialer.url); address != c.line.address {
			add(destination{address: address})
		}
	}
	add(destination{address: c.line.address})
	for _, url := range c.options.URLs {
		add(destination{address: url, viaURL: c.options.Transport == UDP})
	}
	return list
}

// plan prepares the next attempt. If none is wanted, the search is over.
func (c *Client) plan(round int) (a attempt, wanted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.resume.searching = c.wantsLink(time.Now()); !c.resume.searching {
		return a, false
	}
	return attempt{
		ticket: c.resume.pass.GetTicket(), secret: c.resume.pass.GetSecret(),
		handshake: c.handshakeTime(min(round, maxResumeDoublings), c.line.endpoint.RoundTrip()), welcome: resumeWelcomeTimeout,
	}, true
}

func (c *Client) longestPause() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.line.works(time.Now()) {
		return lastIdlePause
	}
	return lastPause
}

func (c *Client) tryResume(to destination, a attempt) (err error) {
	ctx, desist := context.WithCancel(c.dialing)
	c.setDesist(desist)
	defer c.setDesist(nil)
	defer desist()

	if a.address = to.address; to.viaURL {
		if a.address, err = c.addressAt(ctx, to.address, 2*a.handshake); err != nil {
			return err
		}
	}
	conn, err := c.shakeHands(ctx, a)
	if err == nil {
		err = c.establish(ctx, conn, a)
	}
	if err != nil {
		return fmt.Errorf("resuming at %s: %w", a.address, err)
	}
	return nil
}

func (c *Client) setDesist(desist context.CancelFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resume.desist = desist
}

// addressAt logs in only to learn a node's UDP address. The ticket, which would start a new login
// and displace whoever has the character now, is not used.
func (c *Client) addressAt(ctx context.Context, url string, timeout time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	granted, err := c.dialer.logins.ask(ctx, url)
	if err != nil {
		return "", err
	}
	if len(granted.UDP) == 0 {
		return "", fmt.Errorf("the node at %s has no UDP address", url)
	}
	return granted.UDP[c.dialer.links%uint32(len(granted.UDP))], nil
}
