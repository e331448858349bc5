package node_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/world"
)

type (
	number     = wrapperspb.Int64Value
	text       = wrapperspb.StringValue
	tick       = world.Tick[*number]
	character  = waystone.Character[*number]
	smallScene = waystone.Scene[*number, *number]
)

// smallGame has the scenes "hall" and "yard", of two players each.
func smallGame() (game *waystone.Game[*number], hall, yard *smallScene) {
	game = waystone.NewGame[*number](waystone.GameConfig{Name: "small"})
	hall = waystone.AddScene[*number](game, waystone.SceneConfig{Name: "hall", TickRate: 30, Capacity: 2})
	return game, hall, waystone.AddScene[*number](game, waystone.SceneConfig{Name: "yard", TickRate: 10, Capacity: 2})
}

func TestAShardDoesNotDriftInTenMinutes(t *testing.T) {
	game, hall, _ := smallGame()
	var ticks atomic.Int64
	hall.OnTick(func(*tick) { ticks.Add(1) })
	onStage(t, game, 1, func(s *stage, nodes []*rig.Node) {
		s.join("ada", nodes[0])
		time.Sleep(time.Millisecond) // Off the tick's own instant.
		before := ticks.Load()
		time.Sleep(10 * time.Minute)
		s.want(ticks.Load()-before == 18000, "%d ticks", ticks.Load()-before)
	})
}

func TestASlowShardSlowsDownAndSaysSoWithNoSpiral(t *testing.T) {
	game, hall, _ := smallGame()
	var ticks, cost atomic.Int64
	hall.OnTick(func(*tick) {
		ticks.Add(1)
		time.Sleep(time.Duration(cost.Load())) // On virtual time, this is work.
	})
	waystone.OnCommand(hall, func(*tick, *world.Player, *text) error { return nil })
	onStage(t, game, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		cost.Store(int64(100 * time.Millisecond))
		time.Sleep(30 * time.Second)
		asked := time.Now()
		ada.do(&text{})
		s.want(time.Since(asked) < time.Second, "a command took %v", time.Since(asked))
		s.want(nodes[0].Stats.Shards.All()[0].Overruns > 500 && strings.Contains(s.logged(), "cannot keep its rate"), "it did not report its overruns")

		cost.Store(0)
		before := ticks.Load()
		time.Sleep(time.Second)
		s.want(ticks.Load()-before <= 36, "it ran %d ticks in the second after", ticks.Load()-before)
	})
}

func TestShardsOpenAsTheyFillSpreadOverNodesAndStopWhenEmpty(t *testing.T) {
	game, _, _ := smallGame()
	onStage(t, game, 3, func(s *stage, nodes []*rig.Node) {
		var players []*player
		var shards []string
		hosts := map[string]bool{}
		for i := range 6 {
			p := s.join(fmt.Sprint("player-", i), nodes[0])
			players, shards, hosts[p.View().Node] = append(players, p), append(shards, p.View().Shard), true
		}
		s.want(fmt.Sprint(shards) == "[hall/1 hall/1 hall/2 hall/2 hall/3 hall/3]" && len(hosts) == 3, "they are in %v, on %v", shards, hosts)
		players[2].Close()
		players[3].Close()
		s.until("the empty shard stops", func() bool { return s.Owner("shard/hall/2") == nil })
		s.want(s.Owner("shard/hall/3") != nil && s.join("late", nodes[1]).View().Shard == "hall/2", "the lowest shard with room was not taken")
	})
}

func TestTheServerTransfersAPlayerWhoseCommandsAreBeingRefused(t *testing.T) {
	game, hall, _ := smallGame()
	var leave atomic.Bool
	hall.OnTick(func(t *tick) {
		for p := range t.Players() {
			if leave.CompareAndSwap(true, false) {
				_ = p.Travel("yard", "")
			}
		}
	})
	waystone.OnCharacterCommand(game, func(*character, *text) error { return nil })
	onStage(t, game, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		var last *client.Call
		flood := func() {
			for range 5 {
				last = ada.Command(&text{})
			}
		}
		s.until("the limiter refuses", func() bool {
			flood()
			_, err := ada.wait(last)
			refusal, ok := errors.AsType[*client.Refusal](err)
			return ok && refusal.Code == client.RefusedRate
		})
		leave.Store(true)
		s.until("ada is in the yard", func() bool { flood(); return ada.Latest().View.Scene == "yard" })
		s.want(ada.Stats().Resumes == 0 && ada.View().TickRate == 10, "%d resumes, view %+v", ada.Stats().Resumes, ada.View())
	})
}

func TestCommandsRunInOrderEvenOnDifferentActorsAndNodes(t *testing.T) {
	game, hall, _ := smallGame()
	ran := make(chan int64, 100)
	waystone.OnCommand(hall, func(_ *tick, _ *world.Player, n *number) error { ran <- n.GetValue(); return nil })
	waystone.OnCharacterCommand(game, func(_ *character, n *wrapperspb.Int32Value) error { ran <- int64(n.GetValue()); return nil }, waystone.Lasting)
	onStage(t, game, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.put(ada.shard(), nodes[1])
		s.Net.SetFaults(lossyNetwork)
		s.Bus.SetFaults(lossyBus)
		for i := range int32(20) {
			ada.Command(wrapperspb.Int64(int64(2 * i)))
			ada.Command(wrapperspb.Int32(2*i + 1))
		}
		s.until("all have run", func() bool { return len(ran) == 40 })
		time.Sleep(10 * time.Second)
		s.want(len(ran) == 40, "%d ran", len(ran))
		for want := range int64(40) {
			got := <-ran
			s.want(got == want, "command %d ran in the place of %d", got, want)
		}
	})
}

func TestAPanicReloadsOneActorFromItsLastSave(t *testing.T) {
	game, hall, _ := smallGame()
	waystone.OnCommand(hall, func(t *tick, _ *world.Player, add *number) error {
		t.State.Value += add.GetValue()
		t.Reply(t.State)
		return nil
	}, waystone.Lasting)
	waystone.OnCommand(hall, func(t *tick, _ *world.Player, _ *text) error {
		t.State.Value = -1
		panic("the dragon is nil")
	})
	onStage(t, game, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.join("bob", nodes[0])
		elsewhere := s.join("eve", nodes[0])
		ada.do(wrapperspb.Int64(7))
		elsewhere.ResetStats()

		_, err := ada.wait(ada.Command(&text{}))
		refusal, _ := errors.AsType[*client.Refusal](err)
		s.want(refusal != nil && refusal.Code == client.RefusedFailed && !strings.Contains(refusal.Reason, "dragon"), "the command ended with %v", err)
		s.want(strings.Contains(s.logged(), "the dragon is nil") && strings.Contains(s.logged(), "shards_test.go") && s.announced(stats.Panicked), "no stack was logged")
		time.Sleep(3 * time.Second)
		total := ada.do(wrapperspb.Int64(1)).(*number).GetValue()
		s.want(total == 8 && len(ada.Latest().Entities) == 2, "the state is %d, with %d players", total, len(ada.Latest().Entities))
		s.want(elsewhere.Stats().LongestGap < 40*time.Millisecond, "another shard paused for %v", elsewhere.Stats().LongestGap)
	})
}

func TestAPostThatKeepsPanickingIsParkedAndCanBeRetried(t *testing.T) {
	game, _, _ := smallGame()
	banks := waystone.AddKind[*number](game, waystone.KindConfig{Name: "bank"})
	var mended atomic.Bool
	waystone.OnPost(banks, func(a *waystone.Actor[*number], _ world.Address, n *number) error {
		if a.State.Value += n.GetValue(); n.GetValue() == 13 && !mended.Load() {
			panic("unlucky")
		}
		return nil
	})
	waystone.OnActorCommand(banks, func(a *waystone.Actor[*number], _ world.Address, _ *emptypb.Empty) error {
		a.Reply(a.State)
		return nil
	})
	waystone.OnCharacterCommand(game, func(c *character, n *number) error { return c.Post(banks.Address("main"), n) })
	onStage(t, game, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		holds := func(want int64) func() bool {
			return func() bool {
				time.Sleep(time.Second)
				reply, err := ada.wait(ada.CommandTo("bank/main", &emptypb.Empty{}))
				return err == nil && reply.(*number).GetValue() == want
			}
		}
		for _, n := range []int64{100, 13, 1000} {
			ada.Command(wrapperspb.Int64(n))
		}
		s.until("the other posts have taken effect", holds(1100))
		reply, err := nodes[0].Store(s.t.Context(), &messages.StoreRequest{Body: &messages.StoreRequest_ListParked{ListParked: &messages.ListParked{}}})
		s.must(err)
		parked := reply.GetPosts().GetPosts()
		s.want(len(parked) == 1 && strings.Contains(parked[0].GetParked(), "unlucky") && s.announced(stats.PostParked), "parked: %v", parked)

		mended.Store(true)
		_, err = nodes[0].Store(s.t.Context(), &messages.StoreRequest{Body: &messages.StoreRequest_RetryPost{RetryPost: &messages.RetryPost{Id: parked[0].GetId()}}})
		s.must(err)
		s.until("the retried post has taken effect", holds(1113))
	})
}
