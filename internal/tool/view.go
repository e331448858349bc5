package tool

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/monitor"
)

// topView is one view of top. Given a height, it shows the fullest shards that fit.
func topView(cluster string, o monitor.Overview, height int) string {
	if len(o.Nodes)+len(o.Workers) == 0 {
		return linef("Nothing reports on %s.monitor.>: check --nats and --cluster.", cluster)
	}
	players := 0
	for _, node := range o.Nodes {
		players += node.Players
	}
	above := linef("Cluster %s   nodes %d   shards %d   players %d   workers %d", cluster, len(o.Nodes), len(o.Shards), players, len(o.Workers)) +
		"\n" + nodeTable(o.Nodes) + "\n"
	below := "\n" + workerTable(o.Workers) + "\n" + eventTable(o.Events[max(0, len(o.Events)-topEvents):])

	shards, rest := o.Shards, ""
	if room := max(3, height-strings.Count(above+below, "\n")-2); height > 0 && len(shards) > room+1 {
		shards = slices.SortedStableFunc(slices.Values(shards), func(a, b monitor.Shard) int { return b.Players - a.Players })[:room]
		rest = linef("and %d more", len(o.Shards)-room)
	}
	return above + shardTable(shards) + rest + below
}

func nodeTable(nodes []monitor.Node) string {
	return table("NODE,STATE,SHARDS,PLAYERS,CONNS,TICK P99,RTT,LOSS,OUT,REFUSED,MAILBOX,DIRTY,CONFIRM P99", "No node reports.", nodes, func(n monitor.Node) []any {
		return []any{
			n.Node, n.State, n.Shards, n.Players, n.Connections, ms(n.TickP99Ms), ms(n.RoundTripP50Ms), fmt.Sprintf("%.1f%%", 100*n.Loss),
			perSecond(n.SentBytesPerSecond), sum(n.CommandsRefused), n.MailboxDepth, n.DirtyPages, ms(n.ConfirmationP99Ms),
		}
	})
}

func workerTable(workers []monitor.Worker) string {
	return table("WORKER,STATE,PAGES,SAVES,ERRORS,QUEUE,COMMIT MAX,POSTS WAITING,PARKED", "No worker reports, so nothing is saved.", workers, func(w monitor.Worker) []any {
		state := monitor.Unready
		if w.Ready {
			state = monitor.Ready
		}
		return []any{w.Worker, state, w.PagesWritten, w.Saves, w.Errors, w.QueueDepth, ms(w.CommitMaxMs), w.PostsWaiting, w.PostsParked}
	})
}

func eventTable(events []monitor.Event) string {
	return table("TIME,EVENT,NODE,DETAILS", "No event yet.", events, func(e monitor.Event) []any {
		var details []string
		for _, name := range slices.Sorted(maps.Keys(e)) {
			if name != "kind" && name != "time" && name != "node" {
				details = append(details, name+"="+e[name])
			}
		}
		at, _ := time.Parse(time.RFC3339, e["time"]) // An event with no time shows midnight.
		return []any{at.Local().Format(time.TimeOnly), e["kind"], e["node"], strings.Join(details, " ")}
	})
}
