package server

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// fleet is the nodes that run in this process, oldest first.
type fleet struct {
	mu    sync.RWMutex
	nodes []*local
	// last gets a node that has ended and that nothing else in the process should outlast.
	last chan *local
}

var errNoNode = errors.New("no node runs in this process")

// add keeps a node until it has gone. The embedded services outlast it if it has peers, which need
// them, or if it was killed, so that the console can add the node that takes over.
func (f *fleet) add(l *local) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes = append(f.nodes, l)
	go func() {
		<-l.gone
		f.mu.Lock()
		f.nodes = slices.DeleteFunc(f.nodes, func(other *local) bool { return other == l })
		f.mu.Unlock()
		if l.options.embedded() && (l.hadPeers || errors.Is(l.outcome, errKilled)) {
			if l.outcome != nil {
				l.logger.Error("the node stopped without saving everything", "error", l.outcome)
			}
			l.logger.Info("the node has stopped, while NATS, the worker and the console go on")
			return
		}
		select {
		case f.last <- l:
		default:
		}
	}()
}

func (f *fleet) all() []*local {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Clone(f.nodes)
}

// front is the node behind the process's --http and readiness: the oldest that is ready, or else the
// oldest. So the game's page and logins stay where they were when the first node has gone.
func (f *fleet) front() *local {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if len(f.nodes) == 0 {
		return nil
	}
	return f.nodes[max(0, slices.IndexFunc(f.nodes, func(l *local) bool { return l.node.Ready() == nil }))]
}

func (f *fleet) ready() error {
	if l := f.front(); l != nil {
		return l.node.Ready()
	}
	return errNoNode
}

func (f *fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if l := f.front(); l != nil {
		l.players.ServeHTTP(w, r)
		return
	}
	http.Error(w, errNoNode.Error(), http.StatusServiceUnavailable)
}

// drain stops every node at once, so that none hands its actors to another that is about to stop.
func (f *fleet) drain() error {
	nodes := f.all()
	for _, l := range nodes {
		l.askToDrain()
	}
	var failures []error
	for _, l := range nodes {
		if <-l.gone; l.outcome != nil && !errors.Is(l.outcome, errKilled) {
			failures = append(failures, fmt.Errorf("node %s: %w", l.options.node, l.outcome))
		}
	}
	return errors.Join(failures...)
}
