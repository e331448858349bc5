package node_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

func (s *stage) copies(actor string) (count int) {
	for _, n := range s.Nodes() {
		if member, err := n.Cluster(); err == nil && slices.Contains(member.Hosted(), actor) {
			count++
		}
	}
	return count
}

func TestASecondLoginDisplacesTheFirstAndSaysSo(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		first, witness := s.join("ada", nodes[0]), s.join("bob", nodes[0])
		first.goTo(land.Arena)
		witness.goTo(land.Arena)
		second := s.join("ada", nodes[1])
		s.until("the first has ended", func() bool { return first.Err() != nil })
		s.want(first.closedWith(client.ClosedDisplaced), "the first ended with %v", first.Err())
		second.awaitPlay()
		s.want(s.copies("character/ada") == 1 && len(witness.Latest().Entities) == 2, "bob sees %d players", len(witness.Latest().Entities))
	})
}

func TestADisplacedClientThatResumesCannotEvictTheNewLogin(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		first := s.join("ada", nodes[0])
		s.put(first.actor(), nodes[1])
		s.put(first.shard(), nodes[1])
		nodes[0].Kill()
		second := s.join("ada", nodes[1])
		s.until("the first has ended", func() bool { return first.Err() != nil })
		s.want(first.closedWith(client.ClosedDisplaced), "the first ended with %v", first.Err())
		second.awaitPlay()
	})
}

func TestAStalledNodeSavesAndShowsNothingOverItsSuccessor(t *testing.T) {
	onFrontier(t, 3, func(s *stage, nodes []*rig.Node) {
		stalled := nodes[0]
		ada, bob := s.join("ada", stalled), s.join("bob", nodes[1])
		s.put(ada.shard(), stalled)
		// It has a save of Ada's that is never confirmed, and which it will repeat when it wakes.
		s.filterRequests(func(from string, r *messages.StoreRequest) membus.Verdict {
			if from == stalled.Name && r.GetSave() != nil {
				return membus.Verdict{Delay: 16 * time.Second}
			}
			return membus.Verdict{}
		})
		ada.do(&pb.JoinChannel{Name: "old"})
		time.Sleep(time.Second)
		stalled.Pause()
		paused := time.Now()

		ada.awaitPlay()
		bob.awaitPlay()
		s.want(time.Since(paused) < 5*time.Second, "play went on after %v", time.Since(paused))
		ada.do(&pb.JoinChannel{Name: "new"})
		time.Sleep(time.Until(paused.Add(15 * time.Second)))
		stalled.Continue()
		for range 500 {
			time.Sleep(20 * time.Millisecond)
			s.want(ada.View().Node != stalled.Name && bob.View().Node != stalled.Name, "a client went back to the stalled node's frames")
		}
		var sheet pb.Sheet
		_, err := s.Database.Saved(ada.actor(), &sheet)
		s.must(err)
		s.want(sheet.GetChannel() == "new" && s.copies(ada.actor()) == 1 && s.copies(ada.shard()) == 1, "the database has %v", &sheet)
		s.must(stalled.Ready())
	})
}

func TestAnEvictedNodesLateLoadStealsNothing(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[1])
		s.put(ada.shard(), nodes[1])
		s.filterRequests(func(from string, r *messages.StoreRequest) membus.Verdict {
			if from == nodes[0].Name && r.GetLoad().GetExpectedEpoch() > 0 {
				return membus.Verdict{Delay: 10 * time.Second}
			}
			return membus.Verdict{}
		})
		s.put(ada.actor(), nodes[0])
		time.Sleep(100 * time.Millisecond)
		nodes[0].Kill()
		ada.do(&pb.JoinChannel{Name: "successor"})
		before, err := nodes[1].Inspect(s.t.Context(), "ada")
		s.must(err)

		time.Sleep(15 * time.Second)
		ada.do(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 1})
		after, err := nodes[1].Inspect(s.t.Context(), "ada")
		s.must(err)
		s.want(after.GetEpoch() == before.GetEpoch() && !s.announced(stats.SaveRefused), "the epoch went from %d to %d", before.GetEpoch(), after.GetEpoch())
	})
}

func TestARollingUpdateCompletesWithPlayersOnEveryNode(t *testing.T) {
	onFrontier(t, 3, func(s *stage, nodes []*rig.Node) {
		var players []*player
		for i := range 6 {
			players = append(players, s.join(fmt.Sprint("player-", i), nodes[i%3]))
		}
		players[0].goTo(land.Arena)
		stood := players[0].Self().Pos
		for _, p := range players {
			p.ResetStats()
		}
		for _, old := range nodes {
			calls := map[*player]*client.Call{}
			for _, p := range players {
				calls[p] = p.Command(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "nobody", Gold: 1})
			}
			s.must(old.Stop())
			s.addNode()
			for p, call := range calls {
				_, err := p.wait(call)
				s.must(err)
			}
		}
		for _, p := range players {
			p.awaitPlay()
			s.want(p.gold() == 97 && p.Stats().LongestGap <= 300*time.Millisecond, "%s has %d gold and paused for %v", p.Character(), p.gold(), p.Stats().LongestGap)
		}
		s.want(players[0].Self().Pos == stood, "a player moved from %v to %v", stood, players[0].Self().Pos)
	})
}

func TestAClientWhoseFlowIsDeadResumesFromANewPort(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		old := make(chan simnet.Datagram, 1)
		s.Net.Tap(func(d simnet.Datagram) bool {
			select {
			case old <- d:
			default:
			}
			return true
		})
		flow := <-old
		s.Net.Tap(func(d simnet.Datagram) bool {
			return (d.From != flow.From || d.To != flow.To) && (d.From != flow.To || d.To != flow.From)
		})
		ada.do(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 1})
		ada.awaitPlay()
		s.want(ada.Stats().Resumes == 1 && ada.gold() == 99, "%d resumes, %d gold", ada.Stats().Resumes, ada.gold())
	})
}

func TestACommandWhoseAnswerIsLostRanOnceAndTheClientHearsSo(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.put(ada.actor(), nodes[1])
		s.put(ada.shard(), nodes[1])
		s.Net.Tap(func(d simnet.Datagram) bool { return d.From != nodes[0].Socket.Addr() })
		leaving, saying := ada.Command(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 10}), ada.Command(&pb.Say{Text: "once"})
		time.Sleep(200 * time.Millisecond)
		var sheet pb.Sheet
		_, err := s.Database.Saved(ada.actor(), &sheet)
		s.want(err == nil && sheet.GetGold() == 90, "the command has not run: %v, %v", &sheet, err)
		nodes[0].Kill()

		for _, call := range []*client.Call{leaving, saying} {
			_, err := ada.wait(call)
			s.must(err)
		}
		time.Sleep(time.Second)
		s.want(ada.gold() == 90 && len(ada.heard()) == 1 && ada.Stats().Node == nodes[1].Name, "%d gold, and heard %v", ada.gold(), ada.heard())
	})
}

func TestAPlayerInARestoredCheckpointWhoHasLeftIsInOneShard(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		ada, bob := s.join("ada", nodes[0]), s.join("bob", nodes[1])
		ada.goTo(land.Arena)
		bob.goTo(land.Arena)
		time.Sleep(6 * time.Second) // A checkpoint holds both.
		ada.goTo(land.Wilds)
		s.crash(bob.shard())
		for range 300 {
			time.Sleep(10 * time.Millisecond)
			s.want(len(bob.Latest().Entities) == 1, "bob sees ada, who is in the wilds")
		}
		ada.awaitPlay()
		bob.awaitPlay()
		reports := s.Owner(bob.shard()).Stats.Shards.All()
		s.want(ada.View().Scene == land.Wilds && reports[0].Scene == land.Arena && reports[0].Players == 1, "ada is in %s; %+v", ada.View().Shard, reports)
	})
}

func TestPlayGoesOnThroughANATSOutageAndNothingChangesOwner(t *testing.T) {
	onFrontier(t, 3, func(s *stage, nodes []*rig.Node) {
		near, far := s.join("near", nodes[0]), s.join("far", nodes[1])
		s.put(near.shard(), nodes[0])
		near.awaitPlay()
		near.ResetStats()
		restore := s.Bus.Outage()
		time.Sleep(10 * time.Second)
		restore()
		back := time.Now()
		far.awaitPlay()
		s.want(time.Since(back) < 2*time.Second, "the remote player waited %v more", time.Since(back))
		s.want(near.Stats().LongestGap < 100*time.Millisecond, "the local player paused for %v", near.Stats().LongestGap)
		time.Sleep(10 * time.Second)
		s.want(s.Owner(near.shard()) == nodes[0] && !s.announced(stats.NodeLost), "the shard is on %s", s.Owner(near.shard()).Name)
	})
}

func TestTheClientsOfACutOffNodeGoElsewhere(t *testing.T) {
	onFrontier(t, 3, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.put(ada.shard(), nodes[0])
		heal := nodes[0].Endpoint.Cut()
		s.until("ada plays elsewhere", func() bool { return ada.Stats().Node != nodes[0].Name && ada.View().Node != nodes[0].Name })
		ada.awaitSaved(ada.discover())
		heal()
		s.until("the node has joined afresh", func() bool { return nodes[0].Ready() == nil && s.copies(ada.shard()) == 1 })
	})
}
