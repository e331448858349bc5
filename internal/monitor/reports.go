// Package monitor owns the monitor and event subjects: what they hold, how a node publishes them, and
// how a watcher adds them up.
package monitor

import (
	"time"

	"github.com/waystone-engine/waystone/internal/stats"
)

// State is what a node is doing.
type State string

// The states of a node. It reports the first three itself.
const (
	Ready    State = "ready"
	Draining State = "draining"
	// Unready is a node that cannot reach NATS's buckets, or is joining again.
	Unready State = "unready"
	// Silent is a member that does not answer.
	Silent State = "silent"
)

// Node is what a node publishes each second. Counts run from its start; rates and percentiles cover
// the last few seconds.
type Node struct {
	Node          string `json:"node"`
	State         State  `json:"state"`
	Game          string `json:"game"`
	Version       string `json:"version"`
	UptimeSeconds int64  `json:"uptime_seconds"`

	Connections    int `json:"connections"`
	Characters     int `json:"characters"`
	GameplayActors int `json:"gameplay_actors"`
	Shards         int `json:"shards"`
	Players        int `json:"players"`

	TickP99Ms    float64 `json:"tick_p99_ms"`
	TickOverruns int64   `json:"tick_overruns"`

	RoundTripP50Ms         float64 `json:"round_trip_p50_ms"`
	RoundTripP99Ms         float64 `json:"round_trip_p99_ms"`
	Loss                   float64 `json:"loss"`
	ReceivedBytes          int64   `json:"received_bytes"`
	SentBytes              int64   `json:"sent_bytes"`
	ReceivedBytesPerSecond float64 `json:"received_bytes_per_second"`
	SentBytesPerSecond     float64 `json:"sent_bytes_per_second"`

	Commands        int64            `json:"commands"`
	CommandsRefused map[string]int64 `json:"commands_refused"`
	LoginsRefused   map[string]int64 `json:"logins_refused"`
	PacketsDropped  map[string]int64 `json:"packets_dropped"`
	MessagesDropped map[string]int64 `json:"messages_dropped"`
	MailboxDepth    int              `json:"mailbox_depth"`

	DirtyPages        int     `json:"dirty_pages"`
	OldestDirtyPageMs float64 `json:"oldest_dirty_page_ms"`
	ConfirmationP99Ms float64 `json:"confirmation_p99_ms"`
	SavesRefused      int64   `json:"saves_refused"`
	Panics            int64   `json:"panics"`
	EventsDropped     int64   `json:"events_dropped"`
}

// Shard is what a node publishes each second for each of its shards.
type Shard struct {
	Shard        string  `json:"shard"`
	Node         string  `json:"node"`
	Epoch        uint64  `json:"epoch"`
	Players      int     `json:"players"`
	Entities     int     `json:"entities"`
	Tick         uint64  `json:"tick"`
	TickP99Ms    float64 `json:"tick_p99_ms"`
	TickOverruns uint64  `json:"tick_overruns"`
}

func shardReport(node string, s stats.Shard) Shard {
	return Shard{
		Shard: s.Scene + "/" + s.Instance, Node: node, Epoch: s.Epoch, Players: s.Players, Entities: s.Entities,
		Tick: s.Tick, TickP99Ms: milliseconds(s.TickP99.Seconds()), TickOverruns: s.Overruns,
	}
}

// Worker is what a persistence worker publishes each second. Counts run from its start.
type Worker struct {
	Worker       string  `json:"worker"`
	Ready        bool    `json:"ready"`
	PagesWritten int64   `json:"pages_written"`
	Loads        int64   `json:"loads"`
	Saves        int64   `json:"saves"`
	SavesRefused int64   `json:"saves_refused"`
	Wakes        int64   `json:"wakes"`
	Errors       int64   `json:"errors"`
	Dropped      int64   `json:"requests_dropped"`
	QueueDepth   int64   `json:"queue_depth"`
	PostsWaiting int     `json:"posts_waiting"`
	PostsParked  int     `json:"posts_parked"`
	OldestPostMs int64   `json:"oldest_post_ms"`
	CommitMaxMs  float64 `json:"commit_max_ms"`
}

// Event has "kind", "time" and "node", and the details of its kind.
type Event map[string]string

// timeLayout is RFC 3339 with a fixed width, so that times sort as text.
const timeLayout = "2006-01-02T15:04:05.000Z07:00"

// newEvent lets the details name another node than the one that announces, such as one that was lost.
func newEvent(kind stats.EventKind, at time.Time, node string, details stats.Fields) Event {
	event := Event{"node": node}
	for name, value := range details {
		event[name] = value[:min(len(value), maxDetail)]
	}
	event["kind"], event["time"] = string(kind), at.UTC().Format(timeLayout)
	return event
}
