package server

import (
	"errors"
	"net/http"
	"slices"
	"sync"
)

// fleet is the nodes that run in this process, oldest first.
type fleet struct {
	// finish stops the process.
	finish  func()
	running sync.WaitGroup

	mu       sync.RWMutex
	nodes    []*local
	stopping bool
	failures []error
}

var errNoNode = errors.New("no node runs in this process")

// add keeps a node until it has gone.
func (f *fleet) add(l *local) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes = append(f.nodes, l)
	f.running.Go(func() {
		<-l.gone
		f.remove(l)
	})
}

// remove ends the process with its node. The embedded services outlast a node that has peers, which need
// them, and one that was killed, so that the console can add the node that takes over.
func (f *fleet) remove(l *local) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.nodes = slices.DeleteFunc(f.nodes, func(other *local) bool { return other == l })
	switch {
	case errors.Is(l.outcome, errKilled):
		l.logger.Warn(errKilled.Error())
	case f.stopping || !l.options.embedded() || !l.hadPeers:
		f.failures = append(f.failures, l.outcome)
		f.finish()
	case l.outcome != nil:
		l.logger.Error("the node stopped without saving everything", "error", l.outcome)
	default:
		l.logger.Info("NATS, the worker and the console go on, for the other nodes")
	}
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
	f.mu.Lock()
	f.stopping = true
	for _, l := range f.nodes {
		l.askToDrain()
	}
	f.mu.Unlock()
	f.running.Wait()
	return errors.Join(f.failures...)
}
