// Package membus owns an in-memory stand-in for NATS, with faults that a test turns on and off as it
// runs. It uses no socket and only the time package's clock, so it works on synctest's virtual time.
//
// The seed fixes the stream of random choices. Which message meets which choice also depends on the
// order in which goroutines run.
package membus

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
)

// ErrUnreachable is what a cut-off or closed endpoint gets, and any endpoint in an outage.
var ErrUnreachable = errors.New("the network is unreachable")

// Faults are what goes wrong at random. Chances are from 0 to 1, and the zero value is a perfect network.
type Faults struct {
	// Drop, Repeat and Reorder are the chances that a message is lost, comes twice, or is overtaken.
	Drop, Repeat, Reorder float64
	// Delay and up to Jitter more is how long a message takes, and each half of a call to a bucket.
	// Jitter alone keeps each sender's order.
	Delay, Jitter time.Duration
	// StaleReads is the chance that a bucket is read as it was a moment ago.
	StaleReads float64
	// LostWrites and LostReplies are the chances that a write to a bucket gets no answer until its
	// context ends, without and with having happened.
	LostWrites, LostReplies float64
}

// Verdict is what a Filter does with a message. The zero value lets it go.
type Verdict struct {
	Drop bool
	// Delay holds the message back, and lets later ones overtake it.
	Delay time.Duration
}

// Filter judges a message that an endpoint publishes, on the publisher's goroutine. It may keep the message.
type Filter func(from string, m bus.Message) Verdict

// Network joins endpoints. Its methods are safe from any goroutine.
type Network struct {
	mu            sync.Mutex
	random        *rand.Rand
	faults        Faults
	filter        Filter
	down          bool
	endpoints     []*Endpoint
	subscriptions []*subscription
	stores        map[string]*store
}

// New returns a perfect network.
func New(seed uint64) *Network {
	return &Network{random: rand.New(rand.NewPCG(seed, 0)), stores: map[string]*store{}}
}

// SetFaults replaces the random faults.
func (n *Network) SetFaults(faults Faults) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.faults = faults
}

// SetFilter replaces the filter, or with nil removes it.
func (n *Network) SetFilter(filter Filter) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.filter = filter
}

// Outage stops the network, as when NATS is down, until restore. The buckets keep their contents.
func (n *Network) Outage() (restore func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down = true
	return sync.OnceFunc(func() {
		n.mu.Lock()
		n.down = false
		endpoints := slices.Clone(n.endpoints)
		n.mu.Unlock()
		for _, e := range endpoints {
			e.losses.Report()
		}
	})
}

// Wipe empties every bucket and starts its revisions again, as when NATS loses its storage.
func (n *Network) Wipe() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.stores)
}

// Close closes every endpoint.
func (n *Network) Close() {
	n.mu.Lock()
	endpoints := slices.Clone(n.endpoints)
	n.mu.Unlock()
	for _, e := range endpoints {
		e.Close()
	}
}

// chance and upTo need the lock. They draw nothing for a fault that is off.
func (n *Network) chance(p float64) bool { return p > 0 && n.random.Float64() < p }

func (n *Network) upTo(d time.Duration) time.Duration {
	if d <= 0 {
		return 0
	}
	return time.Duration(n.random.Int64N(int64(d))) + 1
}

func (n *Network) latency() time.Duration { return n.faults.Delay + n.upTo(n.faults.Jitter) }
