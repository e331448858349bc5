package client

import "sync"

// callbacks runs the game's functions in order, on a goroutine that does nothing else, so that one
// which blocks holds up neither packets nor results.
type callbacks struct {
	mu      sync.Mutex
	changed sync.Cond
	queue   []func()
	closed  bool
}

func newCallbacks() *callbacks {
	q := new(callbacks)
	q.changed.L = &q.mu
	return q
}

// add queues f unless limit are waiting already.
func (q *callbacks) add(f func(), limit int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.queue) >= limit {
		return false
	}
	q.queue = append(q.queue, f)
	q.changed.Signal()
	return true
}

// close makes run return once the queue is empty.
func (q *callbacks) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.changed.Signal()
}

func (q *callbacks) run() {
	for batch := q.swap(nil); len(batch) > 0; batch = q.swap(batch) {
		for _, f := range batch {
			f()
		}
		clear(batch)
	}
}

// swap waits for callbacks, and takes them all in exchange for a slice to reuse.
func (q *callbacks) swap(spare []func()) []func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.queue) == 0 && !q.closed {
		q.changed.Wait()
	}
	batch := q.queue
	q.queue = spare[:0]
	return batch
}
