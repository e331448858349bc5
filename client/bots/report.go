package bots

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/waystone-engine/waystone/client"
)

// Report is what the bots of a run saw. Rates and gaps cover the duration alone; counts cover
// joining too. Its JSON is what --json prints.
type Report struct {
	Bots int `json:"bots"`
	// Connected counts the bots that were logged in, and hearing from a node, at the end.
	Connected int `json:"connected"`
	// Disconnects counts the logins that ended before the run did.
	Disconnects int `json:"disconnects"`
	// Resumes counts the new links that clients made without their bots noticing.
	Resumes int `json:"resumes"`
	// Seconds is how long the bots played: the duration, unless the run ended early.
	Seconds float64 `json:"seconds"`
	// SnapshotsPerSecond is the median bot's.
	SnapshotsPerSecond float64 `json:"snapshots_per_second"`
	// LongestGapMS is the longest that any bot waited for a snapshot, even if it still did at the end.
	LongestGapMS float64 `json:"longest_gap_ms"`
	// DownBytesPerSecond and UpBytesPerSecond are the mean for a bot, as client.Stats counts bytes.
	DownBytesPerSecond float64 `json:"down_bytes_per_second"`
	UpBytesPerSecond   float64 `json:"up_bytes_per_second"`
	CommandsDone       int     `json:"commands_done"`
	// CommandsRefused includes those that the client could not send.
	CommandsRefused int `json:"commands_refused"`
	// CommandsUnknown includes those that had no result 3 s after the end.
	CommandsUnknown int `json:"commands_unknown"`
	Claims          int `json:"claims"`
	// Hits counts the calls of Bot.Hit.
	Hits           int `json:"hits"`
	WaypointsSaved int `json:"waypoints_saved"`
	// EventsDropped counts the events that came faster than a brain was given them.
	EventsDropped int `json:"events_dropped"`
}

// String is the summary that Main prints without --json.
func (r Report) String() string {
	var s strings.Builder
	fmt.Fprintf(&s, "bots       %d of %d connected after %.1f s; %d disconnects, %d resumes\n",
		r.Connected, r.Bots, r.Seconds, r.Disconnects, r.Resumes)
	fmt.Fprintf(&s, "snapshots  %.1f a second for the median bot; longest gap %.0f ms\n", r.SnapshotsPerSecond, r.LongestGapMS)
	fmt.Fprintf(&s, "traffic    %.0f bytes down and %.0f up, a bot a second\n", r.DownBytesPerSecond, r.UpBytesPerSecond)
	fmt.Fprintf(&s, "commands   %d done, %d refused, %d unknown\n", r.CommandsDone, r.CommandsRefused, r.CommandsUnknown)
	if r.Claims > 0 {
		fmt.Fprintf(&s, "claims     %d hits of %d (%.1f%%)\n", r.Hits, r.Claims, 100*float64(r.Hits)/float64(r.Claims))
	}
	if r.EventsDropped > 0 {
		fmt.Fprintf(&s, "events     %d dropped\n", r.EventsDropped)
	}
	fmt.Fprintf(&s, "waypoints  %d saved", r.WaypointsSaved)
	return s.String()
}

// tally is what all bots count together.
type tally struct {
	done, refused, unknown atomic.Int64
	claims, hits           atomic.Int64
	saved, eventsDropped   atomic.Int64
}

// measure adds the figures of each bot's client, which cover the time played.
func (r *Report) measure(all []client.Stats, played time.Duration) {
	r.Seconds = rounded(played.Seconds())
	snapshots := make([]float64, len(all))
	var down, up float64
	for i, stats := range all {
		snapshots[i] = float64(stats.Snapshots)
		down += float64(stats.BytesDown)
		up += float64(stats.BytesUp)
		r.Resumes += stats.Resumes
		r.LongestGapMS = max(r.LongestGapMS, rounded(stats.LongestGap.Seconds()*1000))
	}
	if played <= 0 {
		return
	}
	slices.Sort(snapshots)
	median := (snapshots[(len(all)-1)/2] + snapshots[len(all)/2]) / 2
	r.SnapshotsPerSecond = rounded(median / played.Seconds())
	r.DownBytesPerSecond = rounded(down / float64(len(all)) / played.Seconds())
	r.UpBytesPerSecond = rounded(up / float64(len(all)) / played.Seconds())
}

func (r *Report) count(t *tally) {
	r.CommandsDone, r.CommandsRefused, r.CommandsUnknown = int(t.done.Load()), int(t.refused.Load()), int(t.unknown.Load())
	r.Claims, r.Hits = int(t.claims.Load()), int(t.hits.Load())
	r.WaypointsSaved, r.EventsDropped = int(t.saved.Load()), int(t.eventsDropped.Load())
}

func rounded(v float64) float64 { return math.Round(v*100) / 100 }
