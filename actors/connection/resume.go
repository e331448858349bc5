package connection

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/messages"
)

// fallbacks is the addresses of the other nodes that take links, sorted. It is replaced, never changed.
type fallbacks struct{ udp, http []string }

// pollMembers replaces the gateway's fallbacks if they differ from the cluster's members.
func (g *gateway) pollMembers() {
	var udp, http []string
	for _, member := range g.config.Node.Members() {
		if !member.Draining && member.Address != g.config.Node.Address() {
			udp, http = append(udp, member.UDP), append(http, member.HTTP)
		}
	}
	next := &fallbacks{udp: distinct(udp), http: distinct(http)}
	if old := g.fallbacks.Load(); !slices.Equal(old.udp, next.udp) || !slices.Equal(old.http, next.http) {
		g.fallbacks.Store(next)
	}
}

// distinct drops empty addresses, and the repeats of nodes that share a load balancer.
func distinct(addresses []string) []string {
	slices.Sort(addresses)
	return slices.DeleteFunc(slices.Compact(addresses), func(address string) bool { return address == "" })
}

// few picks addresses at random, so that a lost node's clients spread over all the others.
func few(addresses []string) []string {
	picked := make([]string, min(len(addresses), maxFallbacks))
	order := rand.Perm(len(addresses)) //nolint:gosec // It spreads load, and is no secret.
	for i := range picked {
		picked[i] = addresses[order[i]]
	}
	return picked
}

// escape is what a client has been told about going elsewhere.
type escape struct {
	fallbacks  *fallbacks
	refreshAt  time.Time
	redirectAt time.Time
}

func (c *connection) issueResume() *messages.Resume {
	c.escape.fallbacks, c.escape.refreshAt = c.gateway.fallbacks.Load(), c.now.Add(ticketRefresh)
	sealed, secret := c.gateway.config.Keys.Issue(keys.Ticket{
		Character: c.character.name, Account: c.character.account, Login: c.character.login, Expires: c.now.Add(ticketLife),
	})
	return &messages.Resume{Ticket: sealed, Secret: secret[:], Udp: few(c.escape.fallbacks.udp), Http: few(c.escape.fallbacks.http)}
}

// keepEscapeOpen refreshes the client's ticket, and asks it to leave a node that is isolated or
// draining. Neither adds to a backlog, since both come round again.
func (c *connection) keepEscapeOpen() {
	if len(c.backlog) > 0 {
		return
	}
	g := c.gateway
	if c.escape.fallbacks != g.fallbacks.Load() || !c.now.Before(c.escape.refreshAt) {
		c.say(&messages.ToClient{Body: &messages.ToClient_Resume{Resume: c.issueResume()}})
	}
	if (g.isolated.Load() || g.redirecting.Load()) && !c.now.Before(c.escape.redirectAt) {
		c.escape.redirectAt = c.now.Add(redirectInterval)
		c.say(&messages.ToClient{Body: &messages.ToClient_Redirect{Redirect: &messages.Redirect{}}})
	}
}
