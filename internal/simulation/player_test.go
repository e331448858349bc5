package simulation

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/simulation/pb"
)

var stops = []string{"", "market/a", "market/b", "shard/wilds/1", "shard/wilds/cave", "character/p0", "character/p1", "character/p2"}

type player struct {
	*run
	name           string
	random         *rand.Rand
	client         *client.Client
	steps, parcels uint32
	awaiting       sync.WaitGroup
	lastingDone    atomic.Int64
}

func newPlayer(r *run, index int) *player {
	return &player{run: r, name: fmt.Sprint("p", index), random: rand.New(rand.NewPCG(r.Seed, uint64(2+index)))}
}

// logIn reports whether the player has a login, old or new.
func (p *player) logIn() bool {
	if p.client != nil && p.client.Err() == nil {
		return true
	}
	if p.client != nil {
		p.checks.dropped(p.name, p.client.Err())
		p.logOut()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	urls := []string{rig.Balancer}
	if nodes := p.Nodes(); len(nodes) > 0 {
		urls = []string{nodes[p.random.IntN(len(nodes))].URL, rig.Balancer}
	}
	p.client, _ = client.Connect(ctx, client.Options{
		URLs: urls, Guest: p.name, Network: p.Rig,
		OnSpawn: func(spawn client.Spawn) { p.checks.spawned(p.name, spawn.Waypoints["wilds"]) },
		OnSaved: func(_ string, waypoint int) { p.checks.toldSaved(p.name, waypoint) },
	})
	return p.client != nil
}

func (p *player) logOut() {
	if p.client != nil {
		p.client.Close()
		<-p.client.Done()
		p.client = nil
	}
}

func (p *player) play(end time.Time) {
	for ; time.Now().Before(end); time.Sleep(time.Second / tickRate) {
		if !p.logIn() {
			continue
		}
		p.steps++
		_, _ = p.client.Input(&pb.Step{Number: p.steps, Waypoint: p.random.Uint32N(waypoints)})
		market := stops[1+p.random.IntN(2)]
		switch roll := p.random.IntN(100); {
		case roll < 6:
			p.awaiting.Go(p.command(true, "", &pb.Send{}))
		case roll < 12:
			p.awaiting.Go(p.command(true, market, &pb.Send{}))
		case roll < 18:
			p.awaiting.Go(p.command(true, "", &pb.Drop{}))
		case roll < 22:
			p.awaiting.Go(p.command(false, "", &pb.Toss{}))
		case roll < 26:
			p.awaiting.Go(p.command(false, market, &pb.Toss{}))
		case roll < 29:
			p.client.Command(&pb.Go{Instance: []string{"", "cave", "hill"}[p.random.IntN(3)]})
		case roll < 30 && !p.calm:
			p.logOut()
		}
	}
}

// command sends a new parcel in a command, and returns what waits for its outcome and has it checked.
func (p *player) command(lasting bool, actor string, command proto.Message) (await func()) {
	p.parcels++
	parcel := &pb.Parcel{Id: fmt.Sprint(p.name, "#", p.parcels)}
	for range p.random.IntN(4) {
		parcel.Route = append(parcel.Route, stops[p.random.IntN(len(stops))])
	}
	message := command.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName("parcel"), protoreflect.ValueOfMessage(parcel.ProtoReflect()))
	var call *client.Call
	if actor == "" {
		call = p.client.Command(command)
	} else {
		call = p.client.CommandTo(actor, command)
	}
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), playTime+patience)
		defer cancel()
		_, err := call.Wait(ctx)
		if p.checks.ended(parcel, lasting, err); err == nil && lasting {
			p.lastingDone.Add(1)
		}
	}
}

func (p *player) canSave() bool {
	before := p.lastingDone.Load()
	if p.logIn() {
		p.command(true, "", &pb.Send{})()
	}
	return p.lastingDone.Load() > before
}

func (p *player) allSaved() bool {
	if !p.logIn() {
		return false
	}
	unlocked, saved := p.client.Waypoints("wilds")
	return len(unlocked) == len(saved)
}
