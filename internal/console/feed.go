package console

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/monitor"
	"github.com/waystone-engine/waystone/internal/stats"
)

// frame makes a server-sent event of a message, or returns nil. Compact JSON has no line break that
// could begin another event.
func frame(topic monitor.Topic, data []byte) []byte {
	event := bytes.NewBufferString("event: " + string(topic) + "\ndata: ")
	if len(data) > maxMessage || json.Compact(event, data) != nil {
		return nil
	}
	event.WriteString("\n\n")
	return event.Bytes()
}

// history keeps the latest events, but for those of players, which would crowd out the rest.
type history struct {
	mu     sync.Mutex
	frames [][]byte
}

func (h *history) add(m bus.Message) {
	if kind := stats.EventKind(m.Subject[strings.LastIndexByte(m.Subject, '.')+1:]); kind == stats.PlayerJoined || kind == stats.PlayerLeft {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.frames = append(h.frames[max(0, len(h.frames)+1-keptEvents):], frame(monitor.EventTopic, m.Data))
}

func (h *history) all() []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Concat(h.frames...)
}

// feed streams the cluster's reports and events to one viewer.
func (c *Console) feed(w http.ResponseWriter, r *http.Request) {
	select {
	case c.viewers <- struct{}{}:
		defer func() { <-c.viewers }()
	default:
		http.Error(w, "too many consoles are open on this node: close one", http.StatusServiceUnavailable)
		return
	}
	backlog := make(chan []byte, maxBacklog)
	stop, err := monitor.Watch(c.config.Bus, c.config.Cluster, func(topic monitor.Topic, data []byte) {
		select {
		case backlog <- frame(topic, data):
		default:
		}
	})
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer stop()

	w.Header().Set("Content-Type", "text/event-stream")
	stream, keepAlive := http.NewResponseController(w), time.NewTicker(keepAliveEvery)
	defer keepAlive.Stop()
	for next := append([]byte("retry: 1000\n\n"), c.history.all()...); ; {
		_ = stream.SetWriteDeadline(time.Now().Add(writeTimeout)) // Without deadlines, the request's context ends it.
		if _, err := w.Write(next); err != nil || len(backlog) == 0 && stream.Flush() != nil {
			return
		}
		select {
		case next = <-backlog:
		case <-keepAlive.C:
			next = []byte(":\n\n")
		case <-r.Context().Done():
			return
		}
	}
}
