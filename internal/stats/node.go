// Package stats holds a node's figures. Actors write them, and both /metrics and the monitor
// subjects read them from here.
package stats

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Node is one node's figures. Label values come from the program, never from a player.
type Node struct {
	Registry *prometheus.Registry

	Connections prometheus.Gauge
	Characters  prometheus.Gauge
	Actors      prometheus.Gauge

	BytesIn        prometheus.Counter
	BytesOut       prometheus.Counter
	PacketsDropped *prometheus.CounterVec // by reason
	LoginsRefused  *prometheus.CounterVec // by reason
	Refusals       *prometheus.CounterVec // by reason
	Commands       prometheus.Counter
	RoundTrip      prometheus.Histogram
	Loss           prometheus.Histogram

	Ticks    *prometheus.HistogramVec // by scene
	Overruns *prometheus.CounterVec   // by scene

	MessagesDropped *prometheus.CounterVec // by reason
	Panics          prometheus.Counter
	SavesRefused    prometheus.Counter
	Confirmations   *prometheus.HistogramVec // by what: pages or state

	AdminRequests *prometheus.CounterVec // by request and code
	EventsDropped prometheus.Counter
	Ready         prometheus.Gauge
	// DeepestMailbox is where the monitor puts MailboxDepth each second.
	DeepestMailbox prometheus.Gauge

	MailboxDepth Peak
	Dirty        Dirty
	Shards       Shards
	Events       Events
}

// NewNode returns figures that are all zero.
func NewNode() *Node {
	n := &Node{Registry: prometheus.NewRegistry()}
	with := promauto.With(n.Registry)
	gauge := func(name, help string) prometheus.Gauge {
		return with.NewGauge(prometheus.GaugeOpts{Namespace: namespace, Name: name, Help: help})
	}
	counters := func(name, help string, labels ...string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
	}
	histograms := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets}, labels)
	}
	counter := func(name, help string) prometheus.Counter { return counters(name, help).WithLabelValues() }
	histogram := func(name, help string, buckets []float64) prometheus.Histogram {
		return with.NewHistogram(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: buckets})
	}
	seconds := prometheus.ExponentialBuckets(0.0001, 2, 18)

	n.Connections = gauge("connections", "Connections that end on this node.")
	n.Characters = gauge("characters", "Character actors on this node.")
	n.Actors = gauge("gameplay_actors", "Gameplay actors on this node.")
	n.BytesIn = counter("received_bytes_total", "Bytes from clients.")
	n.BytesOut = counter("sent_bytes_total", "Bytes to clients.")
	n.PacketsDropped = counters("packets_dropped_total", "Packets and tickets that were dropped.", "reason")
	n.LoginsRefused = counters("logins_refused_total", "Logins and handshakes that were refused.", "reason")
	n.Refusals = counters("commands_refused_total", "Commands that were refused.", "reason")
	n.Commands = counter("commands_total", "Commands that clients sent.")
	n.RoundTrip = histogram("round_trip_seconds", "Each connection's round trip, sampled once a second.", seconds)
	n.Loss = histogram("loss_ratio", "Each connection's packet loss, sampled once a second.", []float64{0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1})
	n.Ticks = histograms("tick_seconds", "Time that a tick took.", seconds, "scene")
	n.Overruns = counters("tick_overruns_total", "Ticks that a shard could not run on time.", "scene")
	n.MessagesDropped = counters("messages_dropped_total", "Messages between actors that were dropped.", "reason")
	n.Panics = counter("panics_total", "Panics in actors.")
	n.SavesRefused = counter("saves_refused_total", "Saves that the database refused.")
	n.Confirmations = histograms("confirmation_seconds", "Time from sending a write to its confirmation.", seconds, "what")
	n.AdminRequests = counters("admin_requests_total", "Operators' requests and backends' posts that were answered.", "request", "code")
	n.EventsDropped = counter("events_dropped_total", "Events that could not be published.")
	n.Ready = gauge("ready", "1 while the node takes players, and otherwise 0.")
	n.DeepestMailbox = gauge("mailbox_depth", "The most messages that waited for one actor in the last second.")
	n.Registry.MustRegister(newLive(n))
	return n
}

const namespace = "waystone"
