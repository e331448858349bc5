package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/waystone-engine/waystone/client/bots"
)

// crowd is the bots that the console has added.
type crowd struct {
	scenarios []bots.Scenario
	// urls says where bots can log in.
	urls func() ([]string, error)

	mu        sync.Mutex
	runs      map[*run]bool
	count     int
	started   int
	failure   string
	dismissed bool
}

// run is the bots of one press of the button.
type run struct {
	stop  context.CancelFunc
	ended chan struct{}
}

func (s *server) newCrowd() *crowd {
	scenarios, _ := s.game.Bots.([]bots.Scenario) // A game need have none.
	return &crowd{scenarios: scenarios, runs: map[*run]bool{}, urls: func() (urls []string, err error) {
		if !s.options.login.Guests {
			return nil, errors.New("bots log in as guests: start the node with --guests")
		}
		for _, l := range s.fleet.all() {
			urls = append(urls, l.ports.playersURL)
		}
		if len(urls) == 0 {
			return nil, errNoNode
		}
		return urls, nil
	}}
}

func (c *crowd) AddBots(scenario string, count int) error {
	urls, err := c.urls()
	at := slices.IndexFunc(c.scenarios, func(s bots.Scenario) bool { return s.Name == scenario })
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.dismissed:
		return errStopping
	case at < 0:
		return fmt.Errorf("the game has no scenario %.80q: add it to GameConfig.Bots", scenario)
	case count < 1 || count > maxBots-c.count:
		return fmt.Errorf("cannot add %d bots to %d: the console runs 1 to %d, and the bots program any number", count, c.count, maxBots)
	case err != nil:
		return err
	}
	ctx, stop := context.WithCancel(context.Background())
	r := &run{stop, make(chan struct{})}
	c.runs[r], c.count, c.started, c.failure = true, c.count+count, c.started+1, ""
	config := bots.Config{URLs: urls, Count: count, Prefix: fmt.Sprintf("bot%d-", c.started), Seed: uint64(c.started)}
	go func() {
		defer close(r.ended)
		defer stop()
		_, err := bots.Run(ctx, config, c.scenarios[at])
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.runs, r)
		if c.count -= count; err != nil && ctx.Err() == nil {
			c.failure = err.Error()
		}
	}()
	return nil
}

// StopBots returns when they have logged out.
func (c *crowd) StopBots() {
	c.mu.Lock()
	var stopped []*run
	for r := range c.runs {
		r.stop()
		stopped = append(stopped, r)
	}
	c.mu.Unlock()
	for _, r := range stopped {
		<-r.ended
	}
}

func (c *crowd) dismiss() {
	c.mu.Lock()
	c.dismissed = true
	c.mu.Unlock()
	c.StopBots()
}

func (c *crowd) status() (count int, failure string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.count, c.failure
}
