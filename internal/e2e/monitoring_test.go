//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/proctest"
)

// heard keeps the last JSON object on each subject.
type heard struct {
	mu   sync.Mutex
	last map[string]map[string]any
}

func listen(t *testing.T, url string) *heard {
	conn, err := nats.Connect(url)
	check(t, err)
	t.Cleanup(conn.Close)
	h := &heard{last: map[string]map[string]any{}}
	for _, subject := range []string{"waystone.monitor.>", "waystone.event.>"} {
		_, err = conn.Subscribe(subject, func(m *nats.Msg) {
			var object map[string]any
			if err := json.Unmarshal(m.Data, &object); err != nil {
				t.Errorf("%s: %v", m.Subject, err)
			}
			h.mu.Lock()
			defer h.mu.Unlock()
			h.last[m.Subject] = object
		})
		check(t, err)
	}
	check(t, conn.Flush())
	return h
}

func (h *heard) on(subject string) map[string]any {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.last["waystone."+subject]
}

func (h *heard) await(t *testing.T, subject string, want map[string]any) {
	t.Helper()
	until(t, fmt.Sprint(subject, " has ", want), func() bool {
		object := h.on(subject)
		for field, value := range want {
			if !strings.Contains(" "+fmt.Sprint(object[field])+" ", " "+fmt.Sprint(value)+" ") {
				return false
			}
		}
		return true
	})
}

func TestTheSubjectsAndMetricsAgreeWithAKnownLoad(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t)
	h, n := listen(t, c.NATS), c.Nodes[0]
	explorers := proctest.StartBots(t, c.URLs(), "explore", 7)
	explorers.AwaitSaves(14)
	ada := join(t, "ada", n.URL)
	for _, command := range []proto.Message{&pb.GoTo{Scene: "moon"}, &pb.GoTo{Scene: "mars"}, &pb.GoTo{Scene: "arena"}} {
		_, _ = ada.Command(command).Wait(t.Context())
	}

	h.await(t, "monitor.node.first", map[string]any{
		"node": "first", "state": "ready", "connections": 8, "characters": 8, "players": 8, "shards": 2, "dirty_pages": 0, "commands": 3, "panics": 0,
	})
	h.await(t, "monitor.shard.wilds.1", map[string]any{"shard": "wilds/1", "node": "first", "epoch": 1, "players": 7})
	h.await(t, "monitor.shard.arena.1", map[string]any{"players": 1, "entities": 1})
	h.await(t, "event.player_joined", map[string]any{"kind": "player_joined", "node": "first", "character": "ada"})
	h.await(t, "event.shard_started", map[string]any{"shard": "arena/1"})
	if refused := h.on("monitor.node.first")["commands_refused"].(map[string]any); refused["game"] != 2.0 || refused["rewind_budget"] != 0.0 {
		t.Errorf("the refusals are %v", refused)
	}
	if shard := h.on("monitor.shard.wilds.1"); shard["tick"].(float64) < 1 || shard["tick_p99_ms"].(float64) <= 0 {
		t.Errorf("the shard reports %v", shard)
	}
	_, metrics := proctest.Get(n.Admin + "/metrics")
	contains(t, metrics, "waystone_connections 8\n", `waystone_players{scene="wilds"} 7`+"\n", `waystone_commands_refused_total{reason="game"} 2`+"\n")

	report := explorers.Report()
	ada.Close()
	h.await(t, "monitor.node.first", map[string]any{"connections": 0, "players": 0, "dirty_pages": 0})
	if sent, least := h.on("monitor.node.first")["sent_bytes"].(float64), 7*report.DownBytesPerSecond*report.Seconds; sent < least*0.99 {
		t.Errorf("the node has sent %v bytes, and the bots got %v", sent, least)
	}
	// No bot unlocks two waypoints of a page between two writes.
	until(t, "the worker reports the pages", func() bool {
		return h.on("monitor.worker.first")["pages_written"].(float64) >= float64(report.WaypointsSaved)/2
	})
	h.await(t, "monitor.worker.first", map[string]any{"worker": "first", "errors": 0, "posts_parked": 0})
	if _, err := time.Parse(time.RFC3339, h.on("event.player_left")["time"].(string)); err != nil {
		t.Error(err)
	}

	manual := read(t, "docs", "monitoring.md")
	for _, subject := range []string{"monitor.node.first", "monitor.shard.wilds.1", "monitor.worker.first", "event.player_left", "event.shard_started"} {
		for field := range h.on(subject) {
			contains(t, manual, "`"+field+"`")
		}
	}
}

func TestAlertsTheDashboardAndTheManualNameOnlyMetricsThatExist(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t)
	n := c.Nodes[0]
	// Some series appear with their first value.
	proctest.StartBots(t, c.URLs(), "explore", 2).AwaitSaves(2)
	proctest.Get(n.URL + "/v1/login")
	proctest.Get(n.URL + "/v1/connect")
	_, err := c.Tool("nodes")
	check(t, err)
	check(t, c.Conn.Publish("waystone.persist.wake", []byte{0xff}))
	var metrics string
	until(t, "the dropped message is counted", func() bool {
		_, metrics = proctest.Get(n.Admin + "/metrics")
		return strings.Contains(metrics, "waystone_messages_dropped_total{") && strings.Contains(metrics, "waystone_players{")
	})

	manual, alerts := read(t, "docs", "monitoring.md"), read(t, "deploy", "monitoring", "alerts.yaml")
	exists := map[string]bool{}
	for _, found := range regexp.MustCompile(`# TYPE (waystone_\w+) (\w+)`).FindAllStringSubmatch(metrics, -1) {
		contains(t, manual, "`"+found[1]+"`")
		exists[found[1]] = true
		for _, part := range []string{"_bucket", "_sum", "_count"} {
			exists[found[1]+part] = found[2] == "histogram"
		}
	}
	dashboard := read(t, "deploy", "monitoring", "dashboard.json")
	if !json.Valid([]byte(dashboard)) {
		t.Error("the dashboard is not JSON")
	}
	for _, name := range regexp.MustCompile(`waystone_[a-z_]+`).FindAllString(manual+alerts+dashboard, -1) {
		if !exists[name] {
			t.Errorf("there is no metric %s", name)
		}
	}
	for _, found := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(alerts, -1) {
		contains(t, manual, "| `"+found[1]+"` |")
	}
}

func TestProfilesAndMetricsAreOnTheAdminPortAlone(t *testing.T) {
	t.Parallel()
	n := proctest.Embedded(t).Nodes[0]
	for _, path := range []string{"/debug/pprof/heap", "/metrics", "/api/panel"} {
		onAdmin, _ := proctest.Get(n.Admin + path)
		onPlayers, _ := proctest.Get(n.URL + path)
		if onAdmin != http.StatusOK || onPlayers != http.StatusNotFound {
			t.Errorf("%s answers %d to operators and %d to players", path, onAdmin, onPlayers)
		}
	}
}

func TestLivenessDependsOnNeitherNATSNorTheDatabase(t *testing.T) {
	t.Parallel()
	c := onSQLite(t, 1)
	c.Servers[0].Kill()
	for _, p := range []*proctest.Process{c.Nodes[0].Process, c.Workers[0]} {
		until(t, p.Name+" is unready", func() bool { status, _ := proctest.Get(p.Probe); return status == http.StatusServiceUnavailable })
		if status, _ := proctest.Get(strings.Replace(p.Probe, "readyz", "healthz", 1)); status != http.StatusOK {
			t.Errorf("%s is not live: %d", p.Name, status)
		}
	}
}
