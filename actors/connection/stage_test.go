package connection

import (
	"cmp"
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/cluster"
	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

const (
	stepsPerTick = 4
	step         = time.Second / 30 / stepsPerTick
	tick         = stepsPerTick * step

	firstShard = "arena/1"
	firstLogin = 7
)

// stage is a gateway on a real node, with characters and shards that a test scripts.
type stage struct {
	testing.TB
	*gateway
	network *membus.Network
	uplink  *membus.Endpoint
	node    clustered.Node
	figures *stats.Node
	random  *rand.Rand

	players []*player
	// frames is what each shard publishes at its next tick. A shard with none is silent.
	frames map[string]*snapshot.Frame
	steps  int

	mu      sync.Mutex
	mail    map[string][]any // by the recipient's name
	answers map[string]*messages.Attached
	watches map[string]map[string]*messages.Peer
	deaf    bool // characters do not answer Detach
	forgets bool // mail is not kept
}

func onStage(t *testing.T, config assembly.GatewayConfig, story func(*stage)) {
	synctest.Test(t, func(t *testing.T) { story(newStage(t, config)) })
}

func newStage(tb testing.TB, config assembly.GatewayConfig) *stage {
	s := &stage{
		TB: tb, network: membus.New(1), figures: stats.NewNode(), random: rand.New(rand.NewPCG(1, 2)),
		frames: map[string]*snapshot.Frame{firstShard: {Node: "edge", Epoch: 1, Run: 1, Tick: 100}},
		mail:   map[string][]any{}, answers: map[string]*messages.Attached{}, watches: map[string]map[string]*messages.Peer{},
	}
	tb.Cleanup(s.network.Close)
	s.uplink = s.network.Endpoint("edge")
	s.node = s.join("edge", s.uplink)
	ring, err := keys.Parse([]byte(keys.Generate()))
	s.must(err)
	config.Node, config.Keys, config.Stats = s.node, ring, s.figures
	s.gateway = NewGateway(config).(*gateway)
	tb.Cleanup(s.Close)
	return s
}

func (s *stage) join(name string, uplink *membus.Endpoint) clustered.Node {
	scripted := clustered.Kind{New: func(lease clustered.Lease) actor.Actor {
		return actor.ReceiveFunc(func(ctx actor.Context) { s.act(lease.Name(), ctx) })
	}}
	node, err := cluster.Join(context.Background(), clustered.Config{
		Bus: uplink, Members: uplink.Bucket("members"), Owners: uplink.Bucket("owners"),
		Name: name, Game: "test", UDP: name + ":7777", HTTP: "http://" + name,
		Kinds: map[string]clustered.Kind{messages.KindCharacter: scripted, messages.KindShard: scripted},
		Codecs: []clustered.Codec{
			{Name: snapshot.FrameWireName, Decode: func(b []byte) (any, error) { return snapshot.DecodeFrame(b) }},
			{Name: snapshot.InputsWireName, Decode: func(b []byte) (any, error) { return snapshot.DecodeInputs(b) }},
		},
	})
	s.must(err)
	s.Cleanup(node.Close)
	return node
}

func (s *stage) must(err error) {
	if err != nil {
		s.Helper()
		s.Fatal(err)
	}
}

// act plays every character and shard.
func (s *stage) act(name string, ctx actor.Context) {
	var to *messages.Peer
	var answer any
	s.mu.Lock()
	if !s.forgets {
		s.mail[name] = append(s.mail[name], ctx.Message())
	}
	switch msg := ctx.Message().(type) {
	case *messages.Attach:
		if attached := s.answers[name]; attached != nil {
			to, answer = msg.Connection, attached
		}
	case *messages.Detach:
		if !s.deaf {
			to, answer = msg.Connection, &messages.Ended{}
		}
	case *messages.Watch:
		if s.watches[name] == nil {
			s.watches[name] = map[string]*messages.Peer{}
		}
		if s.watches[name][msg.Relay.Id] = msg.Relay; msg.Stop {
			delete(s.watches[name], msg.Relay.Id)
		}
	}
	s.mu.Unlock()
	if to != nil {
		ctx.Send(clustered.PID(to), answer)
	}
}

// taken removes and returns the messages of one type that an actor has had.
func taken[T any](s *stage, name string) []T {
	s.node.System().Root.Send(clustered.Named(name), &messages.Wake{}) // Lazy mail waits for this.
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []T
	s.mail[name] = slices.DeleteFunc(s.mail[name], func(message any) bool {
		m, ok := message.(T)
		if ok {
			found = append(found, m)
		}
		return ok
	})
	return found
}

// answer sets what a character says to Attach from now on. With nil it says nothing.
func (s *stage) answer(name string, attached *messages.Attached) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answers["character/"+name] = attached
}

func (s *stage) relaysOf(shard string) []*messages.Peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.watches["shard/"+shard]))
}

// populate copies a frame, and adds entities that move.
func populate(at *snapshot.Frame, entities int) *snapshot.Frame {
	frame := &snapshot.Frame{Node: at.Node, Epoch: at.Epoch, Run: at.Run, Tick: at.Tick}
	for i := range entities {
		frame.Entities = append(frame.Entities, snapshot.Entity{
			ID: uint32(i + 1), Pos: [3]int32{int32(at.Tick) * 16, 0, int32(i) * 100}, Vel: [3]int32{16 * snapshot.VelocityScale},
		})
	}
	return frame
}

// publish sends a frame in which every player has an entity.
func (s *stage) publish(shard string, at *snapshot.Frame) {
	frame := populate(at, len(s.players))
	for _, relay := range s.relaysOf(shard) {
		s.node.System().Root.Send(clustered.PID(relay), frame)
	}
}

// run lets time pass, while shards tick and players answer.
func (s *stage) run(d time.Duration) {
	for range (d + step - 1) / step {
		time.Sleep(step)
		synctest.Wait()
		s.steps++
		if s.steps%stepsPerTick == 0 {
			for shard, next := range s.frames {
				next.Tick++
				s.publish(shard, next)
			}
			synctest.Wait()
		}
		for _, p := range s.players {
			p.step(s.steps%stepsPerTick == 1)
		}
		s.Drained()
		synctest.Wait()
	}
}

func attachedAt(stream uint64, shard string, visit, run uint64, entity uint32) *messages.Attached {
	return &messages.Attached{
		Login: firstLogin, Stream: stream, RestedMs: aLongRestMs,
		Place: &messages.Place{Shard: shard, Visit: visit, Run: run, Entity: entity, Scene: arena},
	}
}

// connect opens a link, and waits for nothing.
func (s *stage) connect(ticket keys.Ticket, hello *messages.Hello) *player {
	s.Helper()
	p := &player{stage: s, character: "character/" + ticket.Character}
	if p.server = s.Accept(ticket, cmp.Or(hello, &messages.Hello{Link: 1}), p); p.server == nil {
		s.Fatalf("%s is refused: %v", ticket.Character, s.Admit(ticket))
	}
	s.players = append(s.players, p)
	return p
}

// seat connects a player whose character is in the first shard.
func (s *stage) seat(name string) *player {
	s.answer(name, attachedAt(1, firstShard, 1, 1, uint32(len(s.players)+1)))
	return s.connect(keys.Ticket{Character: name}, nil)
}

// play seats a player and lets it settle, and forgets what that took.
func (s *stage) play(name string) *player {
	s.Helper()
	p := s.seat(name)
	s.run(5 * tick)
	if len(p.ticks) == 0 {
		s.Fatalf("%s has no snapshot, after %v", name, p.heard)
	}
	p.heard = nil
	taken[*messages.Attach](s, p.character)
	return p
}
