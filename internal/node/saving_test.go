package node_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/messages"
)

func TestAWaypointStaysDirtyUntilAWriteIsConfirmed(t *testing.T) {
	for name, lose := range map[string]func(*stage){
		"the write is lost": func(s *stage) {
			s.filterRequests(func(_ string, r *messages.StoreRequest) membus.Verdict {
				return membus.Verdict{Drop: r.GetWritePages() != nil}
			})
		},
		"its confirmation is lost": func(s *stage) {
			s.filterReplies(func(r *messages.StoreReply) membus.Verdict { return membus.Verdict{Drop: r.GetPagesWritten() != nil} })
		},
		"the database is down": func(s *stage) { s.Database.SetDown(true) },
	} {
		t.Run(name, func(t *testing.T) {
			onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
				ada := s.join("ada", nodes[0])
				lose(s)
				waypoint := ada.discover()
				time.Sleep(time.Minute)
				ada.awaitPlay()
				unlocked, saved := ada.has(waypoint)
				dirty, _ := nodes[0].Stats.Dirty.Total(time.Now())
				s.want(unlocked && !saved && dirty == 1, "unlocked %v, saved %v, %d dirty pages", unlocked, saved, dirty)

				s.Bus.SetFilter(nil)
				s.Database.SetDown(false)
				ada.awaitSaved(waypoint)
			})
		})
	}
}

func TestAWaypointUnlockedDuringItsPagesWriteIsNotConfirmedByIt(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		var writes atomic.Int32
		s.filterRequests(func(_ string, r *messages.StoreRequest) membus.Verdict {
			if r.GetWritePages() == nil {
				return membus.Verdict{}
			}
			return membus.Verdict{Drop: writes.Add(1) > 1, Delay: 20 * time.Second}
		})
		first, second := ada.discover(), ada.discover()
		s.want(first != second && first/64 == second/64, "waypoints %d and %d do not share a page", first, second)
		ada.awaitSaved(first)
		time.Sleep(5 * time.Second)
		unlocked, saved := ada.has(second)
		s.want(unlocked && !saved, "the second is unlocked %v, saved %v", unlocked, saved)

		s.Bus.SetFilter(nil)
		ada.awaitSaved(second)
	})
}

func TestACharacterWithDirtyPagesDoesNotGoIdle(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.filterRequests(func(_ string, r *messages.StoreRequest) membus.Verdict {
			return membus.Verdict{Drop: r.GetWritePages() != nil}
		})
		waypoint := ada.discover()
		ada.Close()
		time.Sleep(5 * time.Minute)
		s.want(s.Owner("character/ada") != nil, "the character stopped with a dirty page")
		s.want(s.Owner("shard/wilds/1") == nil, "the empty shard still runs")

		s.Bus.SetFilter(nil)
		s.until("it is idle", func() bool { return s.Owner("character/ada") == nil })
		s.want(s.savedWaypoint("ada", waypoint), "the waypoint was lost")
	})
}

func TestARepeatedSaveDoesNotSendItsConsumedPostAgain(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada, bob := s.join("ada", nodes[0]), s.join("bob", nodes[0])
		time.Sleep(2 * time.Second)
		// Ada's save commits, but she does not hear so, and her repeats are held up.
		var attempts atomic.Int32
		isAdas := func(r *messages.StoreRequest) bool { return r.GetSave().GetActor() == ada.actor() }
		s.Database.SetFaults(func(batch []*messages.StoreRequest) rig.Fault { return rig.Fault{After: isAdas(batch[0])} })
		s.filterRequests(func(_ string, r *messages.StoreRequest) membus.Verdict {
			return membus.Verdict{Drop: isAdas(r) && attempts.Add(1) > 1}
		})
		leaving := ada.Command(&pb.Leave{Place: pb.Place_PLACE_CHEST, To: "bob", Gold: 30})
		s.until("bob has taken the parcel", func() bool { bob.do(&pb.Collect{}); time.Sleep(time.Second); return bob.gold() == 130 })
		select {
		case <-leaving.Done():
			s.t.Fatal("a lasting command ended before its save was confirmed")
		default:
		}

		s.Database.SetFaults(nil)
		s.Bus.SetFilter(nil)
		_, err := ada.wait(leaving)
		s.must(err)
		time.Sleep(time.Minute)
		bob.do(&pb.Collect{})
		time.Sleep(time.Second)
		s.want(ada.gold() == 70 && bob.gold() == 130, "ada has %d and bob %d", ada.gold(), bob.gold())
	})
}

func TestGoldLeftInALaggingShardsChestExistsOnce(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.filterRequests(func(_ string, r *messages.StoreRequest) membus.Verdict {
			return membus.Verdict{Drop: r.GetSave().GetActor() == "shard/wilds/1"}
		})
		ada.Command(&pb.Leave{Place: pb.Place_PLACE_CHEST, To: "nobody", Gold: 40})
		ada.goTo(land.Arena)
		time.Sleep(time.Second)
		s.crash("shard/wilds/1") // It had taken the parcel, but not saved.
		s.crash(ada.actor())
		s.Bus.SetFilter(nil)

		time.Sleep(5 * time.Second)
		s.want(ada.gold() == 60, "ada has %d", ada.gold())
		ada.goTo(land.Wilds)
		time.Sleep(time.Second)
		taken := ada.do(&pb.Collect{TakeBack: true}).(*pb.Payment).GetGold()
		s.want(taken == 40, "the chest held %d", taken)
	})
}

func TestAMovedCharacterSeesItsDelayedSave(t *testing.T) {
	onFrontier(t, 2, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		s.filterRequests(func(from string, r *messages.StoreRequest) membus.Verdict {
			if from == nodes[0].Name && r.GetSave().GetActor() == ada.actor() {
				return membus.Verdict{Delay: 2 * time.Second}
			}
			return membus.Verdict{}
		})
		leaving := ada.Command(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 25})
		time.Sleep(100 * time.Millisecond)
		s.put(ada.actor(), nodes[1])
		_, err := ada.wait(leaving)
		s.must(err)
		_, err = ada.wait(ada.Command(&pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 76}))
		s.want(err != nil && strings.Contains(err.Error(), "you have 75"), "on the new node, leaving 76 gave %v", err)
	})
}

func TestTheLastNodeSavesEverythingAndTellsItsClients(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		ada.goTo(land.Arena)
		ada.walkTo(land.Waypoint(0))
		ada.do(&pb.JoinChannel{Name: "unsaved until now"})
		stood := ada.Self().Pos
		s.must(nodes[0].Stop())
		<-ada.Done()
		s.want(ada.closedWith(client.ClosedShutdown), "the client ended with %v", ada.Err())

		ada = s.join("ada", s.addNode())
		var sheet pb.Sheet
		s.must(ada.Sheet(&sheet))
		s.want(sheet.GetChannel() == "unsaved until now" && ada.View().Scene == land.Arena && ada.Self().Pos == stood,
			"ada came back with %v, in %s at %v", &sheet, ada.View().Scene, ada.Self().Pos)
	})
}

func TestANodeThatCannotSaveServesUntilItsDeadlineAndSaysWhatWasUnsaved(t *testing.T) {
	for _, count := range []int{1, 2} {
		onFrontier(t, count, func(s *stage, nodes []*rig.Node) {
			ada := s.join("ada", nodes[0])
			s.put(ada.shard(), nodes[0])
			s.Database.SetDown(true)
			stopped := make(chan error)
			go func() { stopped <- nodes[0].Stop() }()
			time.Sleep(20 * time.Second)
			ada.awaitPlay()
			err := <-stopped
			s.want(err != nil && strings.Contains(err.Error(), "character/ada") && strings.Contains(err.Error(), "shard/wilds/1"), "the drain said %v", err)
		})
	}
}

func TestADeletedCharacterLosesItsDataAndItsName(t *testing.T) {
	onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
		ada := s.join("ada", nodes[0])
		waypoint := ada.discover()
		ada.awaitSaved(waypoint)
		profile, err := nodes[0].Kick(s.t.Context(), "ada", "asked to be forgotten", true)
		s.must(err)
		<-ada.Done()
		s.want(profile.GetDeleted() && ada.closedWith(client.ClosedKicked), "profile %v, client %v", profile, ada.Err())

		time.Sleep(time.Minute)
		contents, err := s.Database.Contents(s.t.Context())
		s.must(err)
		hasSheet, err := s.Database.Saved("character/ada", &pb.Sheet{})
		s.must(err)
		s.want(!hasSheet && len(contents.Pages) == 0 && !strings.Contains(string(contents.Records["shard/wilds/1"]), "ada"), "some of ada is left")
		_, err = s.tryJoin("ada", nodes[0])
		s.want(err != nil && strings.Contains(err.Error(), "deleted"), "logging in again gave %v", err)
	})
}

// An owner that does not know of its successor can write a page after the successor has loaded.
func TestAWaypointThatAnOlderOwnerSavedReachesThePlayer(t *testing.T) {
	const waypoint = 1023
	writeBehind := func(s *stage) {
		write := &messages.WritePages{Character: "ada", Pages: []*messages.Page{{Scene: land.Wilds, Index: waypoint / 64, Bits: 1 << (waypoint % 64)}}}
		_, err := s.Database.Apply(s.t.Context(), time.Now(), []*messages.StoreRequest{{Body: &messages.StoreRequest_WritePages{WritePages: write}}})
		s.must(err)
	}
	t.Run("in the next login's spawn", func(t *testing.T) {
		onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
			ada := s.join("ada", nodes[0])
			// This confirmation queues the spawn before the login is saved.
			s.filterReplies(func(r *messages.StoreReply) membus.Verdict {
				if r.GetPagesWritten() != nil {
					return membus.Verdict{Delay: time.Second}
				}
				return membus.Verdict{Delay: 2 * time.Second}
			})
			ada.discover()
			writeBehind(s)
			var spawned []int
			again, err := client.Connect(s.t.Context(), client.Options{URLs: []string{nodes[0].URL}, Guest: "ada", Network: s,
				OnSpawn: func(spawn client.Spawn) { spawned = spawn.Waypoints[land.Wilds] }})
			s.must(err)
			defer again.Close()
			s.want(slices.Contains(spawned, waypoint), "she spawned with %v", spawned)
		})
	})
	t.Run("on the link that she has", func(t *testing.T) {
		onFrontier(t, 1, func(s *stage, nodes []*rig.Node) {
			ada := s.join("ada", nodes[0])
			var loaded atomic.Bool
			s.filterReplies(func(r *messages.StoreReply) membus.Verdict {
				if r.GetLoaded().GetRecord() == nil {
					return membus.Verdict{}
				}
				loaded.Store(true)
				return membus.Verdict{Delay: time.Second}
			})
			s.crash(ada.actor())
			s.until("she is loaded again", loaded.Load)
			writeBehind(s)
			ada.awaitSaved(waypoint)
		})
	})
}
