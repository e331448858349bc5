package monitor

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/stats"
)

// Board adds up what Watch passes on. The zero value is ready. It is not safe for concurrent use.
type Board struct {
	nodes   rows[Node]
	shards  rows[Shard]
	workers rows[Worker]
	events  []Event
}

// Overview is a cluster at one moment. Events are the latest, oldest first.
type Overview struct {
	Nodes   []Node   `json:"nodes"`
	Shards  []Shard  `json:"shards"`
	Workers []Worker `json:"workers"`
	Events  []Event  `json:"events"`
}

// Take adds a message that came at a time. It ignores one that does not parse.
func (b *Board) Take(topic Topic, data []byte, now time.Time) {
	switch topic {
	case NodeTopic:
		if node, ok := parse[Node](data); ok {
			b.nodes.put(node.Node, node, now)
		}
	case ShardTopic:
		// An owner that was cut off may still report a shard that has moved on.
		if shard, ok := parse[Shard](data); ok && shard.Epoch >= b.shards[shard.Shard].value.Epoch {
			b.shards.put(shard.Shard, shard, now)
		}
	case WorkerTopic:
		if worker, ok := parse[Worker](data); ok {
			b.workers.put(worker.Worker, worker, now)
		}
	case EventTopic:
		if event, ok := parse[Event](data); ok {
			b.events = append(b.events[max(0, len(b.events)+1-boardEvents):], event)
			if kind := stats.EventKind(event["kind"]); kind == stats.NodeLeft || kind == stats.NodeLost {
				delete(b.nodes, event["node"])
			}
		}
	}
}

// Overview forgets what has stopped reporting, and returns the rest, sorted by name.
func (b *Board) Overview(now time.Time) Overview {
	return Overview{b.nodes.fresh(now), b.shards.fresh(now), b.workers.fresh(now), append([]Event{}, b.events...)}
}

func parse[T any](data []byte) (value T, ok bool) {
	err := json.Unmarshal(data, &value)
	return value, err == nil
}

type rows[T any] map[string]row[T]

type row[T any] struct {
	value T
	heard time.Time
}

func (r *rows[T]) put(name string, value T, now time.Time) {
	if *r == nil {
		*r = rows[T]{}
	}
	if _, known := (*r)[name]; name != "" && (known || len(*r) < maxRows) {
		(*r)[name] = row[T]{value, now}
	}
}

func (r *rows[T]) fresh(now time.Time) []T {
	maps.DeleteFunc(*r, func(_ string, old row[T]) bool { return now.Sub(old.heard) > staleAfter })
	values := make([]T, 0, len(*r))
	for _, name := range slices.SortedFunc(maps.Keys(*r), CompareNames) {
		values = append(values, (*r)[name].value)
	}
	return values
}

// CompareNames orders names as people count: "arena/2" comes before "arena/10".
func CompareNames(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(strings.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), strings.Compare(a, b))
}
