package connection

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

func frameAt(epoch, run, tick uint64) *snapshot.Frame {
	return &snapshot.Frame{Node: fmt.Sprint("node-", epoch), Epoch: epoch, Run: run, Tick: tick}
}

// inputNumbers takes a shard's inputs, and returns the numbers of the first entity's.
func inputNumbers(s *stage, shard string) (numbers []uint32) {
	for _, batch := range taken[*snapshot.Inputs](s, "shard/"+shard) {
		for input := range batch.All() {
			if input.Entity == 1 && input.Login == firstLogin {
				numbers = append(numbers, input.Number)
			}
		}
	}
	return numbers
}

func wantEveryInput(s *stage, atLeast int) {
	s.Helper()
	numbers := inputNumbers(s, firstShard)
	if len(numbers) < atLeast || !slices.IsSorted(numbers) || len(slices.Compact(slices.Clone(numbers))) != len(numbers) ||
		int(numbers[len(numbers)-1]) != len(numbers) {
		s.Errorf("the shard got inputs %v, want at least %d with none lost or repeated", numbers, atLeast)
	}
}

func TestNewConnectionGetsASnapshotOfTheVeryNextFrame(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		for _, name := range []string{"ada", "bob"} {
			p := s.seat(name)
			s.run(tick)
			if want := []uint64{s.frames[firstShard].Tick}; !slices.Equal(p.ticks, want) {
				s.Errorf("%s saw ticks %v, want %v", name, p.ticks, want)
			}
		}
		if got := s.relaysOf(firstShard); len(got) != 1 {
			s.Errorf("the shard has %d relays", len(got))
		}
	})
}

func TestPlannedMoveRaisesTheViewAndLosesNoInput(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		p.latency = 3 * tick
		s.run(10 * tick)
		s.frames[firstShard] = frameAt(2, 1, s.frames[firstShard].Tick)
		s.run(10 * tick)
		s.publish(firstShard, frameAt(1, 1, 5000))
		s.run(10 * tick)
		if v := p.view; v.Number != 2 || v.Epoch != 2 || v.Node != "node-2" || !slices.IsSorted(p.ticks) || len(p.ticks) < 30 {
			s.Errorf("the view is %v, with ticks %v", v, p.ticks)
		}
		wantEveryInput(s, 30)
	})
}

func TestFrameOfANewerRunBringsAnAttachAndIsShownOnlyAfterIt(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.frames[firstShard], p.ticks = frameAt(2, 2, 10), nil
		s.run(5 * tick)
		if got := taken[*messages.Attach](s, p.character); len(got) != 1 || len(p.ticks) != 0 {
			s.Errorf("%d attaches, and ticks %v", len(got), p.ticks)
		}
		p.move(attachedAt(1, firstShard, 1, 2, 1))
		p.tell(attachedAt(1, firstShard, 1, 1, 1))
		if s.run(2 * tick); p.view.Epoch != 2 || !slices.Equal(p.ticks, []uint64{16, 17}) {
			s.Errorf("the view is %v, with ticks %v", p.view, p.ticks)
		}
	})
}

func TestTransferChangesShardAndLeavesOldInputsAndClaimsBehind(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		p.latency = 3 * tick
		s.frames["wilds/1"] = frameAt(1, 1, 0)
		p.move(attachedAt(2, "wilds/1", 2, 1, 1))
		p.tell(attachedAt(2, firstShard, 1, 1, 1))
		p.tell(attachedAt(1, "late/1", 3, 1, 1))
		p.tell(&messages.Attached{Login: firstLogin, Stream: 2})
		p.command(&messages.Command{Claim: &messages.Claim{View: 1, Tick: 104}})
		if s.run(6 * tick); len(inputNumbers(s, "wilds/1")) != 0 {
			s.Error("the new shard got inputs that were meant for the old")
		}
		s.run(6 * tick)
		if p.view.Shard != "wilds/1" || len(s.relaysOf(firstShard)) != 0 || len(inputNumbers(s, "wilds/1")) == 0 {
			s.Errorf("the view is %v, the old shard is still watched, or no input flows", p.view)
		}
		if got := heard(p, (*messages.ToClient).GetRefused); len(got) != 1 || got[0].Refusal.Code != movedOn {
			s.Errorf("the claim got %v", got)
		}
	})
}

func TestResumedClientIsNeverShownAnOlderOwner(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		s.answer("ada", attachedAt(1, firstShard, 1, 1, 1))
		p := s.connect(keys.Ticket{Character: "ada", Login: firstLogin}, &messages.Hello{Link: 2, Visit: 1, Epoch: 2})
		if s.run(5 * tick); p.view != nil {
			s.Errorf("it was shown %v", p.view)
		}
		s.frames[firstShard].Epoch = 2
		if s.run(tick); len(p.ticks) != 1 {
			s.Errorf("it saw ticks %v", p.ticks)
		}
	})
}

func TestWithoutFramesAConnectionAsksWatchesAndKeepsItsLinkAlive(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		delete(s.frames, firstShard)
		taken[*messages.Watch](s, "shard/"+firstShard)
		s.run(5*time.Second + 5*tick)
		attaches, watches := taken[*messages.Attach](s, p.character), taken[*messages.Watch](s, "shard/"+firstShard)
		if silence := time.Since(p.endpoint.LastHeard()); len(attaches) != 5 || len(watches) < 18 || silence > 300*time.Millisecond {
			s.Errorf("%d attaches, %d watches, and %v of silence", len(attaches), len(watches), silence)
		}
		p.tell(deliveries(1, 0, 1))
		if s.run(step); len(delivered(p)) != 1 {
			s.Error("a delivery waits for a frame")
		}
		p.move(&messages.Attached{Login: firstLogin, Stream: 1})
		if s.run(2 * blindInterval); len(s.relaysOf(firstShard)) != 0 {
			s.Error("a character with no place keeps its last shard watched")
		}
	})
}

func TestFrameWithoutThePlayersEntityIsNotShown(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		s.answer("ada", attachedAt(1, firstShard, 1, 1, 99))
		p := s.connect(keys.Ticket{Character: "ada"}, nil)
		s.run(2*blindInterval + 5*tick)
		if got := taken[*messages.Attach](s, p.character); p.view != nil || len(got) != 3 {
			s.Errorf("the view is %v, after %d attaches", p.view, len(got))
		}
	})
}

func TestSnapshotsNeverBuildOnOneThatCameBeforeItsView(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		p.tell(sheet(1, maxPayload)) // The next View waits behind this.
		s.frames[firstShard] = frameAt(2, 1, 500)
		if s.run(time.Second); p.ticks[len(p.ticks)-1] != 530 {
			s.Errorf("it saw ticks %v", p.ticks)
		}
	})
}

func TestInputsReachAShardOnAnotherNodeOnceEachUnderLoss(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		core := s.join("core", s.network.Endpoint("core"))
		for _, name := range []string{"character/ada", "shard/" + firstShard} {
			core.System().Root.Send(clustered.Named(name), &messages.Wake{})
		}
		s.run(time.Second)
		s.network.SetFaults(membus.Faults{Delay: time.Millisecond})
		p := s.play("ada")
		p.latency, p.loss = 2*tick, 0.2
		s.run(100 * tick)
		s.network.SetFaults(membus.Faults{})
		time.Sleep(step)
		if len(core.Hosted()) != 2 {
			s.Fatalf("the other node runs %v", core.Hosted())
		}
		wantEveryInput(s, 95)
	})
}

func TestInputsOfARoundGoAsOneBatchAndAreBounded(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		fast, _ := s.play("mallory"), s.play("ada")
		inputNumbers(s, firstShard)
		if s.run(10 * tick); len(taken[*snapshot.Inputs](s, "shard/"+firstShard)) != 10 {
			s.Error("two players' inputs of ten ticks are not ten batches")
		}
		for range 30 {
			for range snapshot.MaxRepeatedInputs {
				_, err := fast.inputs.Push(nil)
				s.must(err)
			}
			s.run(tick)
		}
		if got := len(inputNumbers(s, firstShard)); got < inputBurst || got > inputBurst+30*inputsPerTick {
			s.Errorf("%d inputs passed in a second", got)
		}
	})
}

func TestInputThatMissesItsRoundGoesWithTheNextSweep(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		inputNumbers(s, firstShard)
		p.step(true)
		if time.Sleep(sweepInterval); len(inputNumbers(s, firstShard)) != 1 {
			s.Error("the input waits")
		}
	})
}

// turnstile is a Corker that counts its pairs, and can keep its callers waiting.
type turnstile struct {
	corks, uncorks atomic.Int64
	shut           atomic.Pointer[chan struct{}]
}

func (t *turnstile) Uncork() { t.uncorks.Add(1) }

func (t *turnstile) Cork() {
	t.corks.Add(1)
	if shut := t.shut.Load(); shut != nil {
		<-*shut
	}
}

func TestRelayThatIsBehindShowsOnlyTheNewestFrame(t *testing.T) {
	corker := &turnstile{}
	onStage(t, assembly.GatewayConfig{Corker: corker}, func(s *stage) {
		p := s.play("ada")
		delete(s.frames, firstShard)
		shut := make(chan struct{})
		corker.shut.Store(&shut)
		for _, tick := range []uint64{200, 201, 203, 202} {
			s.publish(firstShard, frameAt(1, 1, tick))
			synctest.Wait()
		}
		close(shut)
		p.ticks = nil
		if s.run(step); !slices.Equal(p.ticks, []uint64{200, 203}) {
			s.Errorf("it saw ticks %v", p.ticks)
		}
	})
}

func TestEveryViewerOfALargeShardGetsEveryFrame(t *testing.T) {
	corker := &turnstile{}
	onStage(t, assembly.GatewayConfig{Corker: corker}, func(s *stage) {
		for i := range 2*minViewersPerCore + 1 {
			s.seat(fmt.Sprint("bot-", i))
		}
		s.run(3 * tick)
		for _, p := range s.players {
			if len(p.ticks) != 3 {
				s.Fatalf("%s saw ticks %v", p.character, p.ticks)
			}
		}
		if corks, uncorks := corker.corks.Load(), corker.uncorks.Load(); corks < 3 || corks != uncorks {
			s.Errorf("%d corks and %d uncorks", corks, uncorks)
		}
	})
}
