package monitor

import (
	"strings"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

// Topic is the sort of a monitor or event message.
type Topic string

// The topics, named for the types that their messages hold.
const (
	NodeTopic   Topic = "node"
	ShardTopic  Topic = "shard"
	WorkerTopic Topic = "worker"
	EventTopic  Topic = "event"
)

// Watch passes on all of a cluster's reports and events. Calls of take may overlap.
func Watch(b bus.Bus, cluster messages.Subjects, take func(Topic, []byte)) (cancel func(), err error) {
	prefix := string(cluster) + ".monitor."
	stopReports, err := b.Subscribe(prefix+">", "", func(m bus.Message) {
		switch token, _, _ := strings.Cut(strings.TrimPrefix(m.Subject, prefix), "."); Topic(token) {
		case NodeTopic, ShardTopic, WorkerTopic:
			take(Topic(token), m.Data)
		}
	})
	if err != nil {
		return nil, err
	}
	stopEvents, err := b.Subscribe(cluster.Event("*"), "", func(m bus.Message) { take(EventTopic, m.Data) })
	if err != nil {
		stopReports()
		return nil, err
	}
	return func() { stopReports(); stopEvents() }, nil
}
