package monitor

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// Config is what a node's publisher reads, and where it writes.
type Config struct {
	Bus        bus.Bus
	Subjects   messages.Subjects
	Node, Game string
	Stats      *stats.Node
	// State must not block.
	State func() State
}

// Publisher publishes one node's reports and events.
type Publisher struct {
	config  Config
	started time.Time
	version string
	events  chan Event

	mu sync.Mutex
	// samples holds those of the last reports, oldest first, and is never empty.
	samples []sample

	closing   chan struct{}
	closeOnce sync.Once
	running   sync.WaitGroup
}

// Start publishes until Close. It comes before the node joins, so that it hears of that.
func Start(config Config) *Publisher {
	p := &Publisher{
		config: config, started: time.Now(), version: cli.Version(),
		events: make(chan Event, maxEvents), closing: make(chan struct{}),
	}
	// A counter that first appears at 1 shows Prometheus no increase.
	for code := range messages.RefusalCode_name {
		if code != 0 {
			config.Stats.Refusals.WithLabelValues(messages.RefusalCode(code).Label())
		}
	}
	p.samples = []sample{takeSample(config.Stats.Registry, p.started)}
	config.Stats.Events.Listen(p.announce)
	p.running.Go(p.run)
	return p
}

func (p *Publisher) announce(kind stats.EventKind, details stats.Fields) {
	select {
	case p.events <- newEvent(kind, time.Now(), p.config.Node, details):
	default:
		p.config.Stats.EventsDropped.Inc()
	}
}

func (p *Publisher) run() {
	ticker := time.NewTicker(reportEvery)
	defer ticker.Stop()
	for {
		select {
		case event := <-p.events:
			p.publishEvent(event)
		case <-ticker.C:
			p.publishReports()
		case <-p.closing:
			for range len(p.events) {
				p.publishEvent(<-p.events)
			}
			return
		}
	}
}

func (p *Publisher) publishEvent(event Event) {
	if !p.publish(p.config.Subjects.Event(event["kind"]), event) {
		p.config.Stats.EventsDropped.Inc()
	}
}

func (p *Publisher) publishReports() {
	c := &p.config
	c.Stats.DeepestMailbox.Set(float64(c.Stats.MailboxDepth.Take()))
	report, latest := p.measure()
	p.mu.Lock()
	p.samples = append(p.samples[max(0, len(p.samples)+1-window):], latest)
	p.mu.Unlock()

	p.publish(c.Subjects.MonitorNode(c.Node), report)
	for _, shard := range c.Stats.Shards.All() {
		p.publish(c.Subjects.MonitorShard(shard.Scene, shard.Instance), shardReport(c.Node, shard))
	}
}

// publish logs no failure: the connection says when NATS is lost, and the next report replaces this one.
func (p *Publisher) publish(subject string, value any) bool {
	data, err := json.Marshal(value)
	return err == nil && p.config.Bus.Publish(bus.Message{Subject: subject, Data: data}) == nil
}

func (p *Publisher) measure() (Node, sample) {
	c, state := &p.config, p.config.State()
	if state == Ready {
		c.Stats.Ready.Set(1)
	} else {
		c.Stats.Ready.Set(0)
	}
	p.mu.Lock()
	oldest := p.samples[0]
	p.mu.Unlock()
	latest := takeSample(c.Stats.Registry, time.Now())
	report := latest.figures(oldest)
	report.Node, report.State, report.Game, report.Version = c.Node, state, c.Game, p.version
	report.UptimeSeconds = int64(latest.at.Sub(p.started).Seconds())
	return report, latest
}

// Reports returns what the node would publish now.
func (p *Publisher) Reports() (Node, []Shard) {
	report, _ := p.measure()
	shards := []Shard{}
	for _, shard := range p.config.Stats.Shards.All() {
		shards = append(shards, shardReport(p.config.Node, shard))
	}
	return report, shards
}

// Close publishes the events that wait, and nothing after them.
func (p *Publisher) Close() {
	p.closeOnce.Do(func() { close(p.closing) })
	p.running.Wait()
}
