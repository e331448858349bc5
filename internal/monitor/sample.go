package monitor

import (
	"math"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	dto "github.com/prometheus/client_model/go"
)

// sample is a node's metrics at one moment, by their names without the prefix. Reports are made from
// samples, so they cannot disagree with /metrics.
type sample struct {
	at      time.Time
	metrics map[string][]*dto.Metric
}

func takeSample(from prometheus.Gatherer, now time.Time) sample {
	families, _ := from.Gather() // After an error it still returns all that it could read.
	s := sample{at: now, metrics: make(map[string][]*dto.Metric, len(families))}
	for _, family := range families {
		s.metrics[strings.TrimPrefix(family.GetName(), "waystone_")] = family.GetMetric()
	}
	return s
}

func valueOf(m *dto.Metric) float64 { return m.GetCounter().GetValue() + m.GetGauge().GetValue() }

// total adds up a counter or a gauge over its labels.
func (s sample) total(name string) (sum float64) {
	for _, m := range s.metrics[name] {
		sum += valueOf(m)
	}
	return sum
}

// byReason returns a counter that has one label.
func (s sample) byReason(name string) map[string]int64 {
	counts := map[string]int64{}
	for _, m := range s.metrics[name] {
		counts[m.GetLabel()[0].GetValue()] = int64(valueOf(m))
	}
	return counts
}

// rate is a counter's growth a second since an earlier sample.
func (s sample) rate(name string, since sample) float64 {
	elapsed := s.at.Sub(since.at).Seconds()
	if elapsed <= 0 {
		return 0
	}
	return math.Round((s.total(name) - since.total(name)) / elapsed)
}

// spread is what a histogram observed between two samples, over all its labels.
type spread struct {
	count, sum float64
	// upTo[i] counts the observations that were at most bounds[i].
	bounds, upTo []float64
}

func (s sample) spread(name string, since sample) (d spread) {
	d.add(s.metrics[name], 1)
	d.add(since.metrics[name], -1)
	return d
}

func (d *spread) add(metrics []*dto.Metric, sign float64) {
	for _, m := range metrics {
		h := m.GetHistogram()
		d.count += sign * float64(h.GetSampleCount())
		d.sum += sign * h.GetSampleSum()
		for i, bucket := range h.GetBucket() {
			if i == len(d.bounds) {
				d.bounds, d.upTo = append(d.bounds, bucket.GetUpperBound()), append(d.upTo, 0)
			}
			d.upTo[i] += sign * float64(bucket.GetCumulativeCount())
		}
	}
}

func (d spread) mean() float64 {
	if d.count <= 0 {
		return 0
	}
	return math.Round(max(0, d.sum)/d.count*1e4) / 1e4
}

// quantile interpolates within a bucket, as Prometheus does. With no observations it is 0.
func (d spread) quantile(q float64) float64 {
	if d.count <= 0 {
		return 0
	}
	var floor, below float64
	for i, bound := range d.bounds {
		if rank := q * d.count; d.upTo[i] >= rank {
			return floor + (bound-floor)*(rank-below)/(d.upTo[i]-below)
		}
		floor, below = bound, d.upTo[i]
	}
	return floor
}

// milliseconds rounds to a microsecond.
func milliseconds(seconds float64) float64 { return math.Round(seconds*1e6) / 1e3 }

// figures fills in all of a report that comes from metrics.
func (s sample) figures(since sample) Node {
	roundTrip := s.spread("round_trip_seconds", since)
	return Node{
		Connections:    int(s.total("connections")),
		Characters:     int(s.total("characters")),
		GameplayActors: int(s.total("gameplay_actors")),
		Shards:         int(s.total("shards")),
		Players:        int(s.total("players")),

		TickP99Ms:    milliseconds(s.spread("tick_seconds", since).quantile(0.99)),
		TickOverruns: int64(s.total("tick_overruns_total")),

		RoundTripP50Ms:         milliseconds(roundTrip.quantile(0.5)),
		RoundTripP99Ms:         milliseconds(roundTrip.quantile(0.99)),
		Loss:                   s.spread("loss_ratio", since).mean(),
		ReceivedBytes:          int64(s.total("received_bytes_total")),
		SentBytes:              int64(s.total("sent_bytes_total")),
		ReceivedBytesPerSecond: s.rate("received_bytes_total", since),
		SentBytesPerSecond:     s.rate("sent_bytes_total", since),

		Commands:        int64(s.total("commands_total")),
		CommandsRefused: s.byReason("commands_refused_total"),
		LoginsRefused:   s.byReason("logins_refused_total"),
		PacketsDropped:  s.byReason("packets_dropped_total"),
		MessagesDropped: s.byReason("messages_dropped_total"),
		MailboxDepth:    int(s.total("mailbox_depth")),

		DirtyPages:        int(s.total("dirty_pages")),
		OldestDirtyPageMs: milliseconds(s.total("oldest_dirty_page_seconds")),
		ConfirmationP99Ms: milliseconds(s.spread("confirmation_seconds", since).quantile(0.99)),
		SavesRefused:      int64(s.total("saves_refused_total")),
		Panics:            int64(s.total("panics_total")),
		EventsDropped:     int64(s.total("events_dropped_total")),
	}
}
