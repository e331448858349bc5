package node_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

// stage is a cluster on virtual time, with what a test needs to tell a story on it.
type stage struct {
	*rig.Rig
	t *testing.T

	mu      sync.Mutex
	log     strings.Builder
	events  []stats.EventKind
	players []*player
}

func onFrontier(t *testing.T, nodes int, story func(*stage, []*rig.Node)) {
	t.Helper()
	onStage(t, frontier.New(), nodes, story)
}

func onStage[C proto.Message](t *testing.T, game *waystone.Game[C], nodes int, story func(*stage, []*rig.Node)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := &stage{t: t}
		declared, err := (*script.Declaration)(game).Finish()
		s.must(err)
		s.Rig, err = rig.New(rig.Config{Game: declared, Logger: hclog.New(&hclog.LoggerOptions{Output: s, TimeFormat: "04:05.000"})})
		s.must(err)
		defer func() {
			if t.Failed() {
				t.Log(s.logged())
			}
			for _, p := range s.players {
				p.Close()
			}
			s.Close()
		}()
		_, err = s.AddWorker()
		s.must(err)
		for range nodes {
			s.addNode()
		}
		time.Sleep(time.Second) // They come to know each other.
		story(s, s.Nodes())
	})
}

func (s *stage) Write(line []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(line)
}

func (s *stage) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *stage) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stage) want(isTrue bool, format string, args ...any) {
	s.t.Helper()
	if !isTrue {
		s.t.Fatalf(format, args...)
	}
}

func (s *stage) until(what string, isTrue func() bool) {
	s.t.Helper()
	for end := time.Now().Add(time.Minute); !isTrue(); time.Sleep(10 * time.Millisecond) {
		s.want(time.Now().Before(end), "waited in vain until %s", what)
	}
}

func (s *stage) addNode() *rig.Node {
	s.t.Helper()
	n, err := s.AddNode()
	s.must(err)
	n.Stats.Events.Listen(func(kind stats.EventKind, _ stats.Fields) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.events = append(s.events, kind)
	})
	return n
}

func (s *stage) announced(kind stats.EventKind) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Contains(s.events, kind)
}

// put makes sure that a running actor is on a node.
func (s *stage) put(actor string, to *rig.Node) {
	s.t.Helper()
	s.until(actor+" runs", func() bool { return s.Owner(actor) != nil })
	if from := s.Owner(actor); from != to {
		member, err := from.Cluster()
		s.must(err)
		ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
		defer cancel()
		s.must(member.Move(ctx, actor, to.Name))
		s.until(actor+" has moved", func() bool { return s.Owner(actor) == to })
	}
}

func (s *stage) crash(actor string) {
	s.t.Helper()
	member, err := s.Owner(actor).Cluster()
	s.must(err)
	member.Crash(actor)
}

// filterRequests and filterReplies judge what passes between nodes and workers, until the next filter.
func (s *stage) filterRequests(judge func(from string, request *messages.StoreRequest) membus.Verdict) {
	s.Bus.SetFilter(func(from string, m bus.Message) membus.Verdict {
		request := &messages.StoreRequest{}
		if m.Subject != messages.DefaultSubjects.Store() || proto.Unmarshal(m.Data, request) != nil {
			return membus.Verdict{}
		}
		return judge(from, request)
	})
}

func (s *stage) filterReplies(judge func(*messages.StoreReply) membus.Verdict) {
	s.Bus.SetFilter(func(_ string, m bus.Message) membus.Verdict {
		reply := &messages.StoreReply{}
		if !strings.HasPrefix(m.Subject, messages.DefaultSubjects.StoreReply("")) || proto.Unmarshal(m.Data, reply) != nil {
			return membus.Verdict{}
		}
		return judge(reply)
	})
}

func (s *stage) savedWaypoint(character string, waypoint int) bool {
	contents, err := s.Database.Contents(s.t.Context())
	s.must(err)
	return slices.ContainsFunc(contents.Pages[character], func(page *messages.Page) bool {
		return int(page.GetIndex()) == waypoint/64 && page.GetBits()>>(waypoint%64)&1 == 1
	})
}

type player struct {
	*client.Client
	stage *stage

	mu     sync.Mutex
	events []proto.Message
}

func (s *stage) join(name string, at *rig.Node) *player {
	s.t.Helper()
	p, err := s.tryJoin(name, at)
	s.must(err)
	return p
}

func (s *stage) tryJoin(name string, at *rig.Node) (p *player, err error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	p = &player{stage: s}
	p.Client, err = client.Connect(ctx, client.Options{URLs: []string{at.URL, rig.Balancer}, Guest: name, Network: s, OnEvent: func(event proto.Message) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.events = append(p.events, event)
	}})
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.players = append(s.players, p)
	}
	return p, err
}

func (p *player) heard() []proto.Message {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.events)
}

func (p *player) actor() string { return "character/" + p.Character() }

func (p *player) shard() string { return "shard/" + p.View().Shard }

func (p *player) wait(call *client.Call) (proto.Message, error) {
	ctx, cancel := context.WithTimeout(p.stage.t.Context(), time.Minute)
	defer cancel()
	return call.Wait(ctx)
}

func (p *player) do(command proto.Message) proto.Message {
	p.stage.t.Helper()
	reply, err := p.wait(p.Command(command))
	p.stage.must(err)
	return reply
}

func (p *player) closedWith(code client.CloseCode) bool {
	closed, ok := errors.AsType[*client.CloseError](p.Err())
	return ok && closed.Code == code
}

func (p *player) gold() int64 {
	var sheet pb.Sheet
	p.stage.must(p.Sheet(&sheet))
	return sheet.GetGold()
}

func (p *player) goTo(scene string) {
	p.stage.t.Helper()
	p.do(&pb.GoTo{Scene: scene})
	p.stage.until(p.Character()+" is in "+scene, func() bool { return p.Latest().View.Scene == scene })
}

func (p *player) walkTo(to geom.Vec3) {
	p.stage.t.Helper()
	for end := time.Now().Add(2 * time.Minute); p.Self().Pos.Dist(to) > 0.5; time.Sleep(time.Second / 30) {
		_, err := p.Input(&pb.Move{Heading: float32(land.Heading(to.Sub(p.Self().Pos))), Walking: true})
		p.stage.must(err)
		p.stage.want(time.Now().Before(end), "%s does not get to %v", p.Character(), to)
	}
	time.Sleep(100 * time.Millisecond)
}

// discover walks to the nearest waypoint that the player lacks.
func (p *player) discover() int {
	p.stage.t.Helper()
	unlocked, _ := p.Waypoints(land.Wilds)
	waypoint := land.Nearest(p.Self().Pos)
	for _, other := range []int{1, 2, 3} { // These are on the same page.
		if slices.Contains(unlocked, waypoint) {
			waypoint = land.Nearest(p.Self().Pos) ^ other
		}
	}
	p.walkTo(land.Waypoint(waypoint))
	return waypoint
}

func (p *player) has(waypoint int) (unlocked, saved bool) {
	all, confirmed := p.Waypoints(land.Wilds)
	return slices.Contains(all, waypoint), slices.Contains(confirmed, waypoint)
}

func (p *player) awaitSaved(waypoint int) {
	p.stage.t.Helper()
	p.stage.until("the waypoint is reported saved", func() bool { _, saved := p.has(waypoint); return saved })
	p.stage.want(p.stage.savedWaypoint(p.Character(), waypoint), "waypoint %d was reported saved, but is not in the database", waypoint)
}

// awaitPlay returns once the player's inputs move it.
func (p *player) awaitPlay() {
	p.stage.t.Helper()
	var first uint32
	p.stage.until(p.Character()+" plays", func() bool {
		number, err := p.Input(&pb.Move{})
		p.stage.must(err)
		if first == 0 {
			first = number
		}
		time.Sleep(time.Second / 30)
		return p.Latest().LastInput >= first
	})
}

var (
	lossyNetwork = simnet.Faults{Loss: 0.2, Repeat: 0.1, Delay: 20 * time.Millisecond, Jitter: 40 * time.Millisecond}
	lossyBus     = membus.Faults{Drop: 0.1, Repeat: 0.1, Reorder: 0.1, Delay: time.Millisecond, Jitter: 5 * time.Millisecond}
)
