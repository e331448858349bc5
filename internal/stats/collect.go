package stats

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// live exports the figures that actors keep as values rather than as metrics. Shards are summed by
// scene, because a game may name any number of them.
type live struct {
	node                           *Node
	dirty, oldest, shards, players *prometheus.Desc
}

func newLive(n *Node) live {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc(namespace+"_"+name, help, labels, nil)
	}
	return live{
		node:    n,
		dirty:   describe("dirty_pages", "Waypoint pages that wait for a confirmation."),
		oldest:  describe("oldest_dirty_page_seconds", "How long the oldest dirty page has waited."),
		shards:  describe("shards", "Shards that run on this node.", "scene"),
		players: describe("players", "Players in this node's shards.", "scene"),
	}
}

func (l live) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{l.dirty, l.oldest, l.shards, l.players} {
		out <- desc
	}
}

func (l live) Collect(out chan<- prometheus.Metric) {
	gauge := func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	pages, oldest := l.node.Dirty.Total(time.Now())
	gauge(l.dirty, float64(pages))
	gauge(l.oldest, oldest.Seconds())

	shards, players := map[string]float64{}, map[string]float64{}
	for _, shard := range l.node.Shards.All() {
		shards[shard.Scene]++
		players[shard.Scene] += float64(shard.Players)
	}
	for scene := range shards {
		gauge(l.shards, shards[scene], scene)
		gauge(l.players, players[scene], scene)
	}
}
