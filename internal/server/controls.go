package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/console"
)

// controls are the console's buttons. The nodes and bots that they add run in this process, so none
// can outlast it.
type controls struct {
	server *server
	*crowd

	// mu is held while a node starts, so that none starts after close.
	mu     sync.Mutex
	added  int
	closed bool
}

func (c *controls) Panel() console.Panel {
	panel := console.Panel{Local: []string{}, Scenarios: []console.Scenario{}}
	for _, l := range c.server.fleet.all() {
		panel.Local = append(panel.Local, l.options.node)
	}
	for _, scenario := range c.scenarios {
		panel.Scenarios = append(panel.Scenarios, console.Scenario{Name: scenario.Name, Summary: scenario.Summary})
	}
	panel.Bots, panel.BotsError = c.status()
	if c.server.game.Page != nil {
		panel.Play = c.server.ports.advertisedURL
	}
	return panel
}

func (c *controls) AddNode(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.server
	switch {
	case c.closed:
		return errStopping
	case len(s.fleet.all()) >= maxLocalNodes:
		return fmt.Errorf("this process runs %d nodes, which is its limit: start another with --nats", maxLocalNodes)
	}
	c.added++
	o := s.sibling(c.added + 1)
	var own closers
	p, err := listen(o, &own)
	if err != nil {
		own.close()
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), addTimeout)
	defer cancel()
	l, err := s.startLocal(ctx, o, p, own)
	if err != nil {
		return err
	}
	players := cli.Serve(p.players, l.players, l.logger)
	go func() {
		<-l.gone
		_ = players.Close() // Its listener is closed already.
	}()
	s.fleet.add(l)
	return nil
}

var errStopping = errors.New("the process is stopping")

// sibling returns the first node's options for another, on free ports of the same interfaces.
func (s *server) sibling(number int) *options {
	o, suffix := *s.options, "-"+strconv.Itoa(number)
	const longestName = 63
	o.node = o.node[:min(len(o.node), longestName-len(suffix))] + suffix
	o.udp, o.http, o.advertiseUDP, o.advertiseHTTP = anyPort(o.udp), anyPort(o.http), "", ""

	// A browser comes from the page on the first node's port, under whichever name it reached that.
	_, port, _ := net.SplitHostPort(s.ports.players.Addr().String()) // It is a TCP address.
	pages := []string{"http*://localhost:" + port, s.ports.playersURL, strings.TrimSuffix(s.ports.advertisedURL, "/")}
	o.login.Origins = slices.Clone(o.login.Origins)
	for _, page := range pages {
		o.login.Origins = append(o.login.Origins, strings.NewReplacer("[", `\[`, "]", `\]`).Replace(page))
	}
	return &o
}

func anyPort(address string) string {
	host, _, _ := net.SplitHostPort(address) // The first node listens on it.
	return net.JoinHostPort(host, "0")
}

// Drain asks over NATS, so it works for a node of another process too.
func (c *controls) Drain(ctx context.Context, node string) error {
	s := c.server
	_, err := admin.Drain.AskNode(ctx, admin.Client{NATS: s.services.conn.NATS(), Cluster: s.options.subjects()}, node, admin.None{})
	return err
}

func (c *controls) Kill(node string) error {
	for _, l := range c.server.fleet.all() {
		if l.options.node == node {
			l.kill(errKilled)
			<-l.gone
			return nil
		}
	}
	return fmt.Errorf("node %.80q does not run in this process: kill its own", node)
}

// close stops the bots, and lets no more be added, nor nodes.
func (c *controls) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.dismiss()
}
