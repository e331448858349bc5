package connection

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/messages"
)

func deliveries(stream, after uint64, seqs ...uint64) *messages.Deliver {
	batch := &messages.Deliver{After: after}
	for _, seq := range seqs {
		batch.Deliveries = append(batch.Deliveries, &messages.Delivery{Cursor: &messages.Cursor{Stream: stream, Seq: seq}})
	}
	return batch
}

func result(seq, id uint64) *messages.Deliver {
	batch := deliveries(1, 0, seq)
	batch.Deliveries[0].Body = &messages.Delivery_Result{Result: &messages.Result{Id: id}}
	return batch
}

// submitted takes a character's Submits, as pairs of id and after.
func submitted(p *player) (pairs [][2]uint64, submits []*messages.Submit) {
	submits = taken[*messages.Submit](p.stage, p.character)
	for _, submit := range submits {
		pairs = append(pairs, [2]uint64{submit.Command.Id, submit.After})
	}
	return pairs, submits
}

func TestCommandsAreSubmittedInOrderUntilTheirResultsPass(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		for range 3 {
			p.command(&messages.Command{Payload: []byte("go")})
		}
		s.run(tick)
		pairs, first := submitted(p)
		if !slices.Equal(pairs, [][2]uint64{{1, 0}, {2, 1}, {3, 2}}) {
			s.Fatalf("at first: %v", pairs)
		}

		p.tell(result(1, 2))
		s.run(firstResubmit + tick)
		pairs, again := submitted(p)
		if !slices.Equal(pairs, [][2]uint64{{1, 0}, {3, 1}}) || again[0].Command.AgeMs < 500 || first[0].Command.AgeMs != 0 {
			s.Fatalf("repeats: %v, after %v", again, first)
		}

		p.move(attachedAt(2, firstShard, 1, 1, 1))
		if pairs, _ = submitted(p); len(pairs) != 2 {
			s.Fatalf("on a new stream: %v", pairs)
		}
		s.run(8 * time.Second)
		if pairs, _ = submitted(p); len(pairs) != 2*4 {
			s.Fatalf("backing off for 8 s: %v", pairs)
		}

		p.command(&messages.Command{Settled: 3})
		s.run(8 * time.Second)
		if pairs, _ = submitted(p); slices.ContainsFunc(pairs, func(pair [2]uint64) bool { return pair != [2]uint64{4, 0} }) {
			s.Fatalf("once the client has the results: %v", pairs)
		}
	})
}

func TestFlooderIsRefusedWhileItsTransferAndOthersGoOn(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		flooder, other := s.play("mallory"), s.play("ada")
		for range 1000 {
			flooder.command(&messages.Command{})
		}
		other.command(&messages.Command{})
		s.run(step)
		if pairs, _ := submitted(other); len(pairs) != 1 {
			s.Errorf("the other player's command waits: %v", pairs)
		}
		s.frames["wilds/1"] = frameAt(1, 1, 0)
		flooder.move(attachedAt(1, "wilds/1", 2, 1, 1))
		s.run(firstResubmit - tick)

		pairs, _ := submitted(flooder)
		refused := heard(flooder, (*messages.ToClient).GetRefused)
		if len(pairs) != maxHeld || len(refused) != 1000-maxHeld || refused[0].Refusal.Code != overRate || refused[0].Refusal.RetryAfterMs == 0 {
			s.Errorf("%d submitted and %d refused", len(pairs), len(refused))
		}
		if got := testutil.ToFloat64(s.figures.Refusals.WithLabelValues("rate")); got != 1000-maxHeld {
			s.Errorf("%v refusals were counted", got)
		}
		if flooder.view.Shard != "wilds/1" {
			s.Errorf("the flooder is in %v", flooder.view)
		}
	})
}

func TestRefusedRepeatGoesToTheCharacterSinceItMayHaveRun(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		p.command(&messages.Command{AgeMs: 40, Payload: []byte("shot"), Claim: &messages.Claim{View: 1}})
		s.run(2 * tick)
		if _, got := submitted(p); len(got) != 1 || got[0].Refusal.GetCode() != movedOn || got[0].Command.AgeMs < 40 || len(p.heard) != 0 {
			s.Errorf("the character got %v and the client %v", got, p.heard)
		}
	})
}

func TestClientsThatBreakTheProtocolAreToldAndLoggedOut(t *testing.T) {
	for name, misbehave := range map[string]func(*player){
		"not protobuf": func(p *player) { p.stage.must(p.endpoint.Send([]byte{0xff}, link.SendOptions{})) },
		"an id twice": func(p *player) {
			p.command(&messages.Command{})
			p.commands--
			p.command(&messages.Command{})
		},
		"endless refused repeats": func(p *player) {
			for range maxHeld + maxRefusedRepeats + 1 {
				p.command(&messages.Command{AgeMs: 1})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, assembly.GatewayConfig{}, func(s *stage) {
				p := s.play("mallory")
				misbehave(p)
				s.run(5 * tick)
				p.wantClosed(brokeProtocol)
				p.wantDetach(true)
			})
		})
	}
}

func TestClientThatOutrunsItsRefusalsIsLoggedOut(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("mallory")
		for seq := range uint64(4) {
			p.tell(sheet(seq+1, link.MaxQueued/4-32))
		}
		for range 2 * (maxHeld + maxBacklog) {
			p.command(&messages.Command{})
		}
		s.run(linger + tick)
		p.wantClosed(brokeProtocol)
		p.wantDetach(true)
	})
}

func TestMessageOfAnUnknownKindIsCountedAndIgnored(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.must(p.endpoint.Send([]byte{15<<3 | 2, 0}, link.SendOptions{}))
		s.run(2 * tick)
		if got := testutil.ToFloat64(s.figures.MessagesDropped.WithLabelValues("unknown_from_client")); got != 1 || len(p.heard) != 0 {
			s.Errorf("%v were counted, and the client heard %v", got, p.heard)
		}
	})
}

func TestPacketsPastTheWorkLimitAreDroppedUnread(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("mallory")
		s.run(time.Second)
		for range 3 * workBurst {
			p.server.Packet(nil)
		}
		if got := testutil.ToFloat64(s.figures.PacketsDropped.WithLabelValues("malformed")); got < workBurst-1 || got > workBurst {
			s.Errorf("%v were read", got)
		}
	})
}

func TestOnlyClaimsThatTheBudgetPaidForLeaveTheConnection(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("mallory")
		s.run(time.Second)
		deep := float64(p.ticks[len(p.ticks)-1]) - 10
		for range 40 {
			p.command(&messages.Command{Payload: []byte("eight pellets"), Claim: &messages.Claim{View: 1, Tick: deep, DelayMs: 100}})
		}
		s.run(3 * tick)

		pairs, _ := submitted(p)
		budgets, refused := heard(p, (*messages.ToClient).GetBudget), heard(p, (*messages.ToClient).GetRefused)
		if len(pairs) == 0 || len(budgets) != len(pairs) || len(refused) == 0 || len(pairs)+len(refused) != 40 {
			s.Fatalf("%d submitted, %d charged and %d refused", len(pairs), len(budgets), len(refused))
		}
		for _, result := range refused {
			if why := result.Refusal; why.Code != messages.RefusalCode_REFUSAL_CODE_REWIND_BUDGET || why.RetryAfterMs == 0 {
				s.Errorf("claim %d: %v", result.Id, why)
			}
		}
	})
}

func TestHonestClaimsOnASlowLossyLinkAreNeverClamped(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		p.latency, p.loss = 75*time.Millisecond, 0.05
		s.run(2 * time.Second)
		claimed := map[uint64]float64{}
		for range 200 {
			seen := float64(p.ticks[len(p.ticks)-1]) - 2.6
			p.command(&messages.Command{Settled: p.commands, Claim: &messages.Claim{View: 1, Tick: seen, DelayMs: 100}})
			claimed[p.commands] = seen
			s.run(8*tick + step)
		}
		s.run(time.Second)
		_, submits := submitted(p)
		for _, submit := range submits {
			if command := submit.Command; command.Claim.Tick == claimed[command.Id] {
				delete(claimed, command.Id)
			}
		}
		if budgets := heard(p, (*messages.ToClient).GetBudget); len(claimed) != 0 || len(budgets) != 200 || budgets[0].Remaining > 113 {
			s.Errorf("refused or clamped: %v; %d budgets, from %v", claimed, len(budgets), budgets[0])
		}
	})
}

func sheet(seq uint64, size int) *messages.Deliver {
	batch := deliveries(1, seq-1, seq)
	batch.Deliveries[0].Body = &messages.Delivery_Sheet{Sheet: make([]byte, size)}
	return batch
}

// delivered lists what a player has had, as 100 × stream + seq.
func delivered(p *player) (got []uint64) {
	for _, delivery := range heard(p, (*messages.ToClient).GetDelivery) {
		got = append(got, 100*delivery.Cursor.Stream+delivery.Cursor.Seq)
	}
	return got
}

func lastConfirmed(p *player) uint64 {
	confirms := taken[*messages.Confirm](p.stage, p.character)
	if len(confirms) == 0 {
		return 0
	}
	last := confirms[len(confirms)-1].Cursor
	return 100*last.Stream + last.Seq
}

func TestDeliveriesGoOnFromTheHelloInOrderAndOnce(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		s.answer("ada", attachedAt(2, firstShard, 1, 1, 1))
		p := s.connect(keys.Ticket{Character: "ada", Login: firstLogin}, &messages.Hello{Link: 2, Received: &messages.Cursor{Stream: 2, Seq: 5}})
		s.run(tick)
		p.silent = true
		p.tell(deliveries(2, 0, 4, 5, 6))
		p.tell(deliveries(2, 7, 8))
		p.tell(deliveries(1, 0, 9))
		p.tell(deliveries(2, 6, 7))
		s.run(3 * tick)
		if got := lastConfirmed(p); got != 205 {
			s.Errorf("before the client's ack, %d is confirmed", got)
		}
		p.silent = false
		s.run(3 * tick)
		if got := lastConfirmed(p); got != 207 {
			s.Errorf("after it, %d is confirmed", got)
		}
		p.tell(deliveries(3, 1, 2))
		p.tell(deliveries(3, 0, 1, 2))
		p.tell(deliveries(2, 7, 8))
		s.run(3 * tick)
		if got, last := delivered(p), lastConfirmed(p); !slices.Equal(got, []uint64{206, 207, 301, 302}) || last != 302 {
			s.Errorf("the client got %v, and %d is confirmed", got, last)
		}
	})
}

func TestLargeDeliveriesDoNotWaitForFramesAndWhatDoesNotFitComesAgain(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		for _, want := range [][]uint64{{101, 102, 103}, {101, 102, 103, 104, 105}} {
			for seq := range uint64(5) {
				p.tell(sheet(seq+1, maxPayload))
			}
			if s.run(time.Second); !slices.Equal(delivered(p), want) {
				s.Errorf("the client got %v, want %v", delivered(p), want)
			}
		}
		p.tell(sheet(6, link.MaxMessage))
		s.run(3 * tick)
		p.wantClosed(messages.CloseCode_CLOSE_CODE_REFUSED)
	})
}

// FuzzClientMessage sends any bytes as a reliable message. They may end the login, but never the actor.
func FuzzClientMessage(f *testing.F) {
	f.Add([]byte{0x0a, 0x02, 0x08, 0x01})
	f.Add([]byte{0x0a, 0x0f, 0x08, 0x01, 0x42, 0x0b, 0x08, 0x01, 0x11, 0, 0, 0, 0, 0, 0, 0x5a, 0x40})
	f.Add([]byte{0x12, 0x00})
	f.Fuzz(func(t *testing.T, message []byte) {
		onStage(t, assembly.GatewayConfig{}, func(s *stage) {
			p := s.play("mallory")
			s.must(p.endpoint.Send(message[:min(len(message), link.MaxMessage)], link.SendOptions{}))
			if s.run(2 * tick); testutil.ToFloat64(s.figures.Panics) != 0 {
				s.Error("the connection panicked")
			}
		})
	})
}
