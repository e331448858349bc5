package cluster

import (
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// saveTime is how long a toy takes to save.
const saveTime = 50 * time.Millisecond

// rig is a cluster of toy actors, and the journal of all that they did.
type rig struct {
	t   testing.TB
	net *membus.Network

	mu       sync.Mutex
	running  map[string][]string // by actor, the nodes that run it
	doubled  []string            // actors that were started while they ran
	starts   map[string]int
	got      map[string][]receipt
	changes  map[string][]clustered.Changed // by node
	events   map[stats.EventKind][]stats.Fields
	loads    map[string]int
	saveDown bool
}

type receipt struct {
	node, sender string
	number       uint64
	at           time.Time
}

type testNode struct {
	*incarnation
	link *membus.Endpoint
}

func newRig(t testing.TB, seed uint64) *rig {
	r := &rig{
		t: t, net: membus.New(seed),
		running: map[string][]string{}, starts: map[string]int{}, got: map[string][]receipt{},
		changes: map[string][]clustered.Changed{}, events: map[stats.EventKind][]stats.Fields{}, loads: map[string]int{},
	}
	t.Cleanup(r.net.Close)
	return r
}

// inBubble runs a scenario on virtual time, over links that take a millisecond.
func inBubble(t *testing.T, scenario func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, 1)
		r.net.SetFaults(membus.Faults{Delay: time.Millisecond})
		scenario(t, r)
	})
}

func (r *rig) config(name string, link bus.Bus, members, owners bus.Bucket) clustered.Config {
	figures := stats.NewNode()
	figures.Events.Listen(func(kind stats.EventKind, fields stats.Fields) {
		r.with(func() { r.events[kind] = append(r.events[kind], fields) })
	})
	newToy := func(lease clustered.Lease) actor.Actor { return &toy{rig: r, lease: lease} }
	return clustered.Config{
		Bus: link, Members: members, Owners: owners, Name: name, Game: "toys", Stats: figures,
		KeyIDs: func() []string { return []string{"k1"} },
		Kinds:  map[string]clustered.Kind{"shard": {New: newToy, Spread: true}, "hero": {New: newToy}},
		Codecs: []clustered.Codec{{Name: "blip", Decode: func(data []byte) (any, error) { return &blip{data}, nil }}},
	}
}

func (r *rig) tryJoin(name string, adjust ...func(*clustered.Config)) (*testNode, error) {
	link := r.net.Endpoint(name)
	config := r.config(name, link, link.Bucket("members"), link.Bucket("owners"))
	for _, change := range adjust {
		change(&config)
	}
	n, err := r.start(config)
	return &testNode{n, link}, err
}

func (r *rig) start(config clustered.Config) (*incarnation, error) {
	n, err := Join(r.t.Context(), config)
	if err != nil {
		return nil, err
	}
	r.t.Cleanup(n.Close)
	n.Notify(n.System().Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
		if change, ok := ctx.Message().(clustered.Changed); ok {
			r.with(func() { r.changes[n.Name()] = append(r.changes[n.Name()], change) })
		}
	})))
	return n.(*incarnation), nil
}

func (r *rig) join(name string, adjust ...func(*clustered.Config)) *testNode {
	r.t.Helper()
	n, err := r.tryJoin(name, adjust...)
	if err != nil {
		r.t.Fatal(err)
	}
	return n
}

// three returns nodes a, b and c, which have seen each other.
func (r *rig) three() (a, b, c *testNode) {
	a, b, c = r.join("a"), r.join("b"), r.join("c")
	wait(time.Second)
	return a, b, c
}

func (r *rig) with(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// until returns how long a condition took to hold.
func (r *rig) until(what string, limit time.Duration, holds func() bool) time.Duration {
	r.t.Helper()
	began := time.Now()
	for !holds() {
		if time.Since(began) > limit {
			r.t.Fatalf("not within %v: %s", limit, what)
		}
		time.Sleep(5 * time.Millisecond)
	}
	return time.Since(began)
}

func (n *testNode) tell(name string, number uint64) {
	n.System().Root.Send(clustered.Named(name), &messages.Tell{Sender: n.Name(), Ask: number})
}

// stream sends numbers from 1 to each actor until stop, which returns the last.
func (n *testNode) stream(every time.Duration, names ...string) (stop func() uint64) {
	quit, last := make(chan struct{}), make(chan uint64)
	go func() {
		for number := uint64(1); ; number++ {
			for _, name := range names {
				n.tell(name, number)
			}
			select {
			case <-time.After(every):
			case <-quit:
				last <- number
				return
			}
		}
	}()
	return func() uint64 {
		close(quit)
		return <-last
	}
}

func (n *testNode) dropped(reason dropReason) int {
	return int(testutil.ToFloat64(n.config.Stats.MessagesDropped.WithLabelValues(string(reason))))
}

func (n *testNode) isEvicted() bool {
	select {
	case <-n.Evicted():
		return true
	default:
		return false
	}
}

// put starts an actor on a node.
func (r *rig) put(n *testNode, name string) {
	r.t.Helper()
	n.System().Root.Send(clustered.Named(name), &messages.Probe{})
	r.until(name+" starts", 5*time.Second, func() bool { return len(r.nodesOf(name)) == 1 })
	if !slices.Contains(n.Hosted(), name) {
		r.t.Fatalf("%s started on %v, want %s", name, r.nodesOf(name), n.Name())
	}
}

func (r *rig) nodesOf(name string) (nodes []string) {
	r.with(func() { nodes = slices.Clone(r.running[name]) })
	return nodes
}

func (r *rig) receipts(name string) (got []receipt) {
	r.with(func() { got = slices.Clone(r.got[name]) })
	return got
}

func (r *rig) announced(kind stats.EventKind) (events []stats.Fields) {
	r.with(func() { events = slices.Clone(r.events[kind]) })
	return events
}

// takeChanges returns the Changed that each node has had since the last call.
func (r *rig) takeChanges() (changes map[string][]clustered.Changed) {
	r.with(func() {
		changes = maps.Clone(r.changes)
		clear(r.changes)
	})
	return changes
}

func (r *rig) wantOn(name string, nodes ...string) {
	r.t.Helper()
	if got := r.nodesOf(name); !slices.Equal(got, nodes) {
		r.t.Fatalf("%s runs on %v, want %v", name, got, nodes)
	}
}

func (r *rig) wantNoneDoubled() {
	r.t.Helper()
	r.with(func() {
		if len(r.doubled) > 0 {
			r.t.Errorf("ran in two places at once: %v", r.doubled)
		}
	})
}

// wantStream checks that an actor got a sender's numbers from 1 to last, once each and in order.
func (r *rig) wantStream(name, sender string, last uint64) {
	r.t.Helper()
	next := uint64(1)
	for _, got := range r.receipts(name) {
		if got.sender != sender {
			continue
		}
		if got.number != next {
			r.t.Fatalf("%s got %d from %s on %s, want %d", name, got.number, sender, got.node, next)
		}
		next++
	}
	if next != last+1 {
		r.t.Fatalf("%s got %d of %d from %s", name, next-1, last, sender)
	}
}

// toy is a named actor that writes down its mail, and takes saveTime to let go.
type toy struct {
	rig   *rig
	lease clustered.Lease
}

type (
	saved struct{}
	// do runs on the toy's goroutine.
	do func(actor.Context, clustered.Lease)
)

func (t *toy) Receive(ctx actor.Context) {
	r, name, node := t.rig, t.lease.Name(), t.lease.Node()
	if call, ok := ctx.Message().(do); ok {
		call(ctx, t.lease)
		return
	}
	r.mu.Lock()
	note := func(sender string, number uint64) {
		r.got[name] = append(r.got[name], receipt{node, sender, number, time.Now()})
	}
	load, saveDown := r.loads[name], r.saveDown
	switch message := ctx.Message().(type) {
	case *actor.Started:
		if len(r.running[name]) > 0 {
			r.doubled = append(r.doubled, name)
		}
		r.running[name] = append(r.running[name], node)
		r.starts[name]++
	case *actor.Stopped:
		at := slices.Index(r.running[name], node)
		r.running[name] = slices.Delete(r.running[name], at, at+1)
	case *messages.Tell:
		note(message.GetSender(), message.GetAsk())
	case *messages.Wake:
		note("wake", 0)
	case *blip:
		note("blip", uint64(len(message.data)))
	case clustered.Rechecked:
		note("rechecked", 0)
	case clustered.Changed:
		note("changed", 0)
	}
	r.mu.Unlock()

	switch ctx.Message().(type) {
	case *actor.Started:
		t.lease.SetLoad(load)
	case clustered.HandOver:
		t.lease.Hold()
	case clustered.Held:
		system, self := ctx.ActorSystem(), ctx.Self()
		time.AfterFunc(saveTime, func() { system.Root.Send(self, saved{}) })
	case saved:
		if saveDown {
			t.lease.Resume()
		} else {
			t.lease.Release()
		}
	}
}

func (n *testNode) do(name string, call do) { n.System().Root.Send(clustered.Named(name), call) }

// blip is a hot message.
type blip struct{ data []byte }

func (*blip) WireName() string               { return "blip" }
func (b *blip) AppendWire(dst []byte) []byte { return append(dst, b.data...) }
