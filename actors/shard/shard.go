// Package shard is the actor behind each running scene. It ticks the scene's world at a fixed rate,
// publishes a frame to each node that watches, and saves checkpoints. Each scene also has a
// director, which tells characters which shard has room.
package shard

import (
	"strconv"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

// Kind returns what a node needs to run a game's shards. With a folder, each records itself there.
func Kind(env lasting.Env, recordings *replay.Folder) clustered.Kind {
	kind := lasting.Kind(&lasting.Spec{
		Env: env, SaveGap: saveGap, IdleAfter: idleAfter,
		Start: func(host *lasting.Host, loaded lasting.Loaded) (lasting.Body, error) {
			return start(host, loaded, recordings)
		},
	})
	kind.Spread = true
	return kind
}

type shard struct {
	host           *lasting.Host
	name, instance string
	scene          *script.Scene
	script         *script.Script
	world          script.Simulation
	recorder       *replay.Recorder // nil unless recording

	clock    clock
	timings  timings
	relays   relays
	visitors visitors

	tick                   uint64
	checkpointAt, reportAt time.Time
}

func start(host *lasting.Host, loaded lasting.Loaded, recordings *replay.Folder) (lasting.Body, error) {
	s := &shard{host: host}
	_, s.name = script.Split(host.Name())
	var err error
	if s.scene, s.instance, err = host.Env().Game.SceneOf(s.name); err != nil {
		return nil, err
	}
	record := loaded.Record
	if s.scene.Disposable && loaded.Handover == nil {
		record = nil
	}
	if s.script, err = host.NewScript(s.scene.Kind, record.GetScript(), loaded.SchemaVersion); err != nil {
		return nil, err
	}
	s.world = world.Simulate(s.scene, s.script)
	s.world.Restore(record.GetWorld(), loaded.Handover == nil)
	if record.GetScript() == nil {
		host.CancelTimers() // They belong to a match that is over.
		if err := s.script.Hook(s.scene.OnCreate); err != nil {
			return nil, err
		}
	}
	if recordings != nil {
		s.recorder = recordings.Record(s.script, s.world, host.Epoch(), loaded.Handover == nil)
	}
	now := host.Now()
	s.clock, s.checkpointAt = newClock(s.scene.Public.GetTickRate(), now), now.Add(s.scene.Checkpoint)
	s.timings = newTimings(host.Env().Stats, s.scene.Public.GetName())
	s.relays.restore(loaded.Handover.GetRelays(), now)
	s.doubtPlayers()
	s.announce(stats.ShardStarted)
	return s, nil
}

func (s *shard) Receive(message any) {
	switch msg := message.(type) {
	case *snapshot.Inputs:
		s.takeInputs(msg)
	case *messages.Watch:
		s.relays.watch(msg, s.host.Now())
	case *messages.Enter:
		s.enter(msg)
	case *messages.Leave:
		s.leave(msg)
	case *messages.Unlocked:
		s.recorder.Step(&messages.ReplayStep{Body: &messages.ReplayStep_Unlocked{Unlocked: msg}})
		s.world.Unlocked(msg)
	case clustered.Changed:
		s.doubtPlayers()
	default:
		s.host.Unexpected(msg)
	}
}

func (s *shard) Advance() time.Time {
	if s.host.Frozen() {
		return time.Time{}
	}
	now := s.host.Now()
	if due, skipped := s.clock.take(now); due {
		s.step(skipped)
	}
	s.sendUnlocks(false)
	if !now.Before(s.reportAt) {
		s.reportAt = now.Add(time.Second)
		s.eachSecond()
	}
	if !s.scene.Disposable && !now.Before(s.checkpointAt) {
		s.checkpointAt = now.Add(s.scene.Checkpoint)
		s.host.Save()
	}
	return s.clock.next()
}

func (s *shard) takeInputs(inputs *snapshot.Inputs) {
	for input := range inputs.All() {
		if input.Run == s.host.Run() {
			s.world.Input(input)
		}
	}
}

func (s *shard) step(skipped int) {
	frame := s.recorder.Tick(s.world)
	frame.Node, frame.Epoch, frame.Run = s.host.Lease().Node(), s.host.Epoch(), s.host.Run()
	s.tick = frame.Tick
	s.timings.add(s.host.Env().Clock().Sub(s.host.Now()), s.clock.period(), skipped)
	for _, relay := range s.relays {
		s.host.SendTo(relay.pid, frame)
	}
}

func (s *shard) eachSecond() {
	s.relays.expire(s.host.Now())
	s.sendUnlocks(true)
	s.checkPlayers()
	figures := s.host.Env().Stats
	if invalid := s.world.InvalidInputs(); invalid > 0 {
		figures.PacketsDropped.WithLabelValues("invalid_input").Add(float64(invalid))
	}
	if skipped := s.timings.takeSkipped(); skipped > 0 {
		s.host.Warn("the shard cannot keep its rate, and is running slow", "skipped_ticks", skipped)
	}
	figures.Shards.Report(stats.Shard{
		Scene: s.scene.Public.GetName(), Instance: s.instance, Epoch: s.host.Epoch(), Tick: s.tick,
		Players: s.world.Players(), Entities: s.world.Entities(), TickP99: s.timings.p99(), Overruns: s.timings.overruns,
	})
}

func (s *shard) Call(call *messages.Call) (proto.Message, error) {
	if call.GetKind() == messages.CallKind_CALL_KIND_COMMAND {
		if _, inert := s.world.Visit(world.Address(call.GetSender()).Name()); inert {
			return nil, lasting.ErrLater
		}
	}
	s.recorder.Step(&messages.ReplayStep{Body: &messages.ReplayStep_Call{Call: call}})
	return s.world.Run(call)
}

func (s *shard) Capture(_ *messages.Save, record *messages.Record, reason lasting.Reason) func() {
	s.checkpointAt = s.host.Now().Add(s.scene.Checkpoint)
	if s.scene.Disposable && reason != lasting.Moving {
		record.Script = nil
		return nil
	}
	if reason == lasting.Moving {
		record.Handover.Relays = s.relays.peers()
	}
	encode := s.world.Capture()
	return func() { record.Body = &messages.Record_World{World: encode()} }
}

func (s *shard) Notice(notice *messages.Notice) { s.host.Unexpected(notice) }

func (s *shard) Script() *script.Script { return s.script }

func (s *shard) Busy() bool { return s.world.Players() > 0 }

func (*shard) Settled() bool { return true }

func (s *shard) Stop() {
	s.recorder.Close()
	s.host.Env().Stats.Shards.Forget(s.scene.Public.GetName(), s.instance, s.host.Epoch())
	s.announce(stats.ShardStopped)
}

func (s *shard) announce(kind stats.EventKind) {
	s.host.Env().Stats.Events.Announce(kind, stats.Fields{"shard": s.name, "epoch": strconv.FormatUint(s.host.Epoch(), 10)})
}
