package bots

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/waystone-engine/waystone/client"
)

const defaultPrefix = "bot-"

// Config describes a run.
type Config struct {
	// URLs are nodes' HTTP addresses. Bots are spread over them, and fall back on the others.
	URLs []string
	// Count is the number of bots.
	Count int
	// Duration is how long they play, from when all have joined. 0 means until the context ends.
	Duration time.Duration
	// Prefix and a bot's index make its name. The default is "bot-".
	Prefix string
	// Seed chooses the numbers of each Bot.Rand.
	Seed uint64

	// Transport, Loss, Latency and Network are those of client.Options.
	Transport client.Transport
	Loss      float64
	Latency   time.Duration
	Network   client.Network

	// Journal, if set, is given a JSON line as each bot spawns and as each waypoint is saved.
	Journal io.Writer
	// Progress, if set, is given a line of text each second.
	Progress io.Writer
}

func (c *Config) check(scenario Scenario) error {
	switch {
	case scenario.New == nil:
		return fmt.Errorf("scenario %q makes no brain: set its New", scenario.Name)
	case c.Count < 1 || c.Count > maxCount:
		return fmt.Errorf("a count of %d bots is out of range: use 1 to %d", c.Count, maxCount)
	case c.Duration < 0:
		return fmt.Errorf("a duration of %s is negative: use 0 to play until stopped", c.Duration)
	}
	return nil
}

func (c *Config) nameOf(index int) string {
	return cmp.Or(c.Prefix, defaultPrefix) + strconv.Itoa(index)
}

func (c *Config) optionsOf(index int) client.Options {
	options := client.Options{
		Guest: c.nameOf(index), Transport: c.Transport, Loss: c.Loss, Latency: c.Latency, Network: c.Network,
	}
	for i := range c.URLs {
		options.URLs = append(options.URLs, c.URLs[(index+i)%len(c.URLs)])
	}
	return options
}
