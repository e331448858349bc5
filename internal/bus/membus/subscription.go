package membus

import (
	"context"
	"slices"
	"sort"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

type subscription struct {
	endpoint       *Endpoint
	subject, queue string
	wake           chan struct{}

	// The network's lock guards the rest. pending is in the order of arrival.
	pending []arrival
	slow    bool
}

type arrival struct {
	message bus.Message
	due     time.Time
}

// Subscribe implements bus.Bus. The subscription has a goroutine until it is cancelled, or its
// endpoint or network is closed.
func (e *Endpoint) Subscribe(subject, queue string, handle func(bus.Message)) (cancel func(), err error) {
	n := e.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if e.life.Err() != nil {
		return nil, ErrUnreachable
	}
	s := &subscription{endpoint: e, subject: subject, queue: queue, wake: make(chan struct{}, 1)}
	n.subscriptions = append(n.subscriptions, s)
	ctx, end := context.WithCancel(e.life)
	go s.deliver(ctx, handle)
	return func() {
		end()
		n.mu.Lock()
		defer n.mu.Unlock()
		n.subscriptions = slices.DeleteFunc(n.subscriptions, func(other *subscription) bool { return other == s })
	}, nil
}

// push needs the network's lock. It reports the first of each run of drops.
func (s *subscription) push(m bus.Message, due time.Time) (becameSlow bool) {
	wasSlow := s.slow
	if s.slow = len(s.pending) >= maxPending; s.slow {
		return !wasSlow
	}
	at := sort.Search(len(s.pending), func(i int) bool { return s.pending[i].due.After(due) })
	s.pending = slices.Insert(s.pending, at, arrival{m, due})
	select {
	case s.wake <- struct{}{}:
	default:
	}
	return false
}

func (s *subscription) deliver(ctx context.Context, handle func(bus.Message)) {
	for s.endpoint.awake(ctx); ctx.Err() == nil; s.endpoint.awake(ctx) {
		m, ok, later := s.pop()
		if ok {
			handle(m)
			continue
		}
		select {
		case <-later:
		case <-s.wake:
		case <-ctx.Done():
		}
	}
}

// pop returns a message that has arrived, or else a channel that says when the next one does, if any.
func (s *subscription) pop() (m bus.Message, ok bool, later <-chan time.Time) {
	s.endpoint.network.mu.Lock()
	defer s.endpoint.network.mu.Unlock()
	if len(s.pending) == 0 {
		return m, false, nil
	}
	if wait := time.Until(s.pending[0].due); wait > 0 {
		return m, false, time.After(wait)
	}
	m, s.pending[0] = s.pending[0].message, arrival{}
	s.pending = s.pending[1:]
	return m, true, nil
}
