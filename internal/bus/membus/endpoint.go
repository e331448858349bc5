package membus

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// Endpoint is one process's link to the network: a bus.Bus and a bus.Lossy.
type Endpoint struct {
	network *Network
	name    string
	losses  bus.Losses
	life    context.Context
	end     context.CancelFunc

	// The network's lock guards the rest. Cuts and pauses may overlap, so they are counted.
	cuts, pauses int
	resumed      chan struct{}
	// lastDue is when its last message in order arrives.
	lastDue time.Time
}

// Endpoint adds a link, under the name that a Filter sees.
func (n *Network) Endpoint(name string) *Endpoint {
	e := &Endpoint{network: n, name: name}
	e.life, e.end = context.WithCancel(context.Background())
	n.mu.Lock()
	defer n.mu.Unlock()
	n.endpoints = append(n.endpoints, e)
	return e
}

// OnLoss implements bus.Lossy.
func (e *Endpoint) OnLoss(notice func()) (cancel func()) { return e.losses.OnLoss(notice) }

// Cut parts the endpoint from the network until heal. What is sent to it meanwhile is lost.
func (e *Endpoint) Cut() (heal func()) {
	e.network.mu.Lock()
	defer e.network.mu.Unlock()
	e.cuts++
	return sync.OnceFunc(func() {
		e.network.mu.Lock()
		e.cuts--
		e.network.mu.Unlock()
		e.losses.Report()
	})
}

// Pause makes the endpoint's handlers and calls to buckets wait until resume, as in a stopped process.
// What is sent to it meanwhile waits too.
func (e *Endpoint) Pause() (resume func()) {
	e.network.mu.Lock()
	defer e.network.mu.Unlock()
	if e.pauses++; e.pauses == 1 {
		e.resumed = make(chan struct{})
	}
	return sync.OnceFunc(func() {
		e.network.mu.Lock()
		defer e.network.mu.Unlock()
		if e.pauses--; e.pauses == 0 {
			close(e.resumed)
			e.resumed = nil
		}
	})
}

// Close ends the endpoint and its subscriptions. What it has published still arrives.
func (e *Endpoint) Close() {
	e.end()
	n := e.network
	n.mu.Lock()
	defer n.mu.Unlock()
	n.endpoints = slices.DeleteFunc(n.endpoints, func(other *Endpoint) bool { return other == e })
	n.subscriptions = slices.DeleteFunc(n.subscriptions, func(s *subscription) bool { return s.endpoint == e })
}

// reachable needs the network's lock.
func (e *Endpoint) reachable() bool { return !e.network.down && e.cuts == 0 && e.life.Err() == nil }

// awake waits for the end of a pause, or of the context.
func (e *Endpoint) awake(ctx context.Context) {
	e.network.mu.Lock()
	resumed := e.resumed
	e.network.mu.Unlock()
	if resumed != nil {
		select {
		case <-resumed:
		case <-ctx.Done():
		case <-e.life.Done():
		}
	}
}

// Publish implements bus.Bus.
func (e *Endpoint) Publish(m bus.Message) error {
	if len(m.Data) > bus.MaxMessage {
		return fmt.Errorf("a message of %d bytes is too large: the limit is %d", len(m.Data), bus.MaxMessage)
	}
	n := e.network
	n.mu.Lock()
	filter, reachable := n.filter, e.reachable()
	n.mu.Unlock()
	if !reachable {
		return ErrUnreachable
	}
	var verdict Verdict
	if filter != nil {
		verdict = filter(e.name, clone(m))
	}
	if !verdict.Drop {
		for _, slow := range e.route(m, verdict.Delay) {
			slow.losses.Report()
		}
	}
	return nil
}

// route queues a message for its subscribers, and returns the endpoints that have just become too slow.
func (e *Endpoint) route(m bus.Message, held time.Duration) (slow []*Endpoint) {
	n := e.network
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.chance(n.faults.Drop) {
		return nil
	}
	if due := time.Now().Add(n.latency()); due.After(e.lastDue) {
		e.lastDue = due
	}
	if n.chance(n.faults.Reorder) {
		held += n.upTo(reorderDelay)
	}
	arrivals := []time.Time{e.lastDue.Add(held)}
	if n.chance(n.faults.Repeat) {
		arrivals = append(arrivals, arrivals[0].Add(n.upTo(reorderDelay)))
	}
	for _, due := range arrivals {
		for _, s := range n.subscribers(m.Subject) {
			if s.push(clone(m), due) {
				slow = append(slow, s.endpoint)
			}
		}
	}
	return slow
}

func clone(m bus.Message) bus.Message {
	m.Data = slices.Clone(m.Data)
	return m
}

// subscribers returns every plain subscriber to a subject, and one of each queue.
func (n *Network) subscribers(subject string) []*subscription {
	var chosen []*subscription
	var rivals []int // for each of chosen, how many of its queue have been seen
	for _, s := range n.subscriptions {
		if !matches(s.subject, subject) || !s.endpoint.reachable() {
			continue
		}
		at := slices.IndexFunc(chosen, func(other *subscription) bool { return s.queue != "" && other.queue == s.queue })
		if at < 0 {
			chosen, rivals = append(chosen, s), append(rivals, 1)
		} else if rivals[at]++; n.random.IntN(rivals[at]) == 0 {
			chosen[at] = s
		}
	}
	return chosen
}

// matches knows NATS's wildcards: * for one token, and > for one or more at the end.
func matches(pattern, subject string) bool {
	for {
		want, patternRest, morePattern := strings.Cut(pattern, ".")
		got, subjectRest, moreSubject := strings.Cut(subject, ".")
		switch {
		case want == ">":
			return true
		case want != "*" && want != got:
			return false
		case !morePattern || !moreSubject:
			return morePattern == moreSubject
		}
		pattern, subject = patternRest, subjectRest
	}
}
