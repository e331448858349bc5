package proctest

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/stats"
)

// Watcher follows a cluster's monitor and event subjects with a plain NATS client.
type Watcher struct {
	Conn *nats.Conn

	mu     sync.Mutex
	board  monitor.Board
	events []monitor.Event
}

// Watch connects, and reconnects, until the test ends.
func Watch(tb testing.TB, urls string, options ...nats.Option) *Watcher {
	tb.Helper()
	conn, err := nats.Connect(urls, append(options, nats.MaxReconnects(-1), nats.ReconnectWait(pollEvery), nats.ReconnectJitter(0, 0))...)
	Check(tb, err)
	tb.Cleanup(conn.Close)
	w := &Watcher{Conn: conn}
	for subject, topic := range map[string]monitor.Topic{
		"waystone.monitor.node.*": monitor.NodeTopic, "waystone.monitor.shard.*.*": monitor.ShardTopic,
		"waystone.monitor.worker.*": monitor.WorkerTopic, "waystone.event.*": monitor.EventTopic,
	} {
		_, err := conn.Subscribe(subject, func(m *nats.Msg) { w.take(topic, m.Data) })
		Check(tb, err)
	}
	Check(tb, conn.Flush())
	return w
}

func (w *Watcher) take(topic monitor.Topic, data []byte) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.board.Take(topic, data, time.Now())
	var event monitor.Event
	if topic == monitor.EventTopic && len(w.events) < maxEvents && json.Unmarshal(data, &event) == nil {
		w.events = append(w.events, event)
	}
}

// Overview is what has lately been reported.
func (w *Watcher) Overview() monitor.Overview {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.board.Overview(time.Now())
}

// Events returns those of a kind, oldest first.
func (w *Watcher) Events(kind stats.EventKind) []monitor.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e monitor.Event) bool { return e["kind"] != string(kind) })
}

// Players counts those in the shards of a scene.
func (w *Watcher) Players(scene string) (players int) {
	for _, shard := range w.Overview().Shards {
		if strings.HasPrefix(shard.Shard, scene+"/") {
			players += shard.Players
		}
	}
	return players
}
