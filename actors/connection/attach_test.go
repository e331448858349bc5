package connection

import (
	"slices"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/assembly"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

const (
	nodeUnavailable = messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE
	brokeProtocol   = messages.CloseCode_CLOSE_CODE_PROTOCOL
)

func TestWelcomeComesFirstWithATicketThatResumesTheLogin(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.connect(keys.Ticket{Character: "ada", Account: "acme"}, &messages.Hello{Link: 3})
		p.command(&messages.Command{Claim: &messages.Claim{}})
		p.command(&messages.Command{})
		p.tell(deliveries(1, 0, 1))
		s.run(time.Second)
		attaches := taken[*messages.Attach](s, p.character)
		if len(attaches) != 3 || attaches[2].Link != 3 || attaches[2].Account != "acme" || len(p.heard) != 0 {
			s.Fatalf("before any answer, the character got %v and the client %v", attaches, p.heard)
		}

		s.answer("ada", &messages.Attached{Login: firstLogin, Stream: 1, RestedMs: 500})
		s.run(time.Second)
		welcome := p.heard[0].GetWelcome()
		if welcome.GetCharacter() != "ada" || welcome.Node != "edge" || welcome.Budget.Remaining != 30 {
			s.Fatalf("the client first heard %v", p.heard[0])
		}
		ticket, err := s.config.Keys.Open(welcome.Resume.Ticket, time.Now().Add(9*time.Minute))
		s.must(err)
		if ticket.Login != firstLogin || ticket.Account != "acme" || !slices.Equal(ticket.Secret[:], welcome.Resume.Secret) {
			s.Errorf("the ticket is for login %d of %q", ticket.Login, ticket.Account)
		}
		if submits := taken[*messages.Submit](s, p.character); len(p.heard) != 2 || p.heard[1].GetRefused().GetId() != 1 || len(submits) != 1 {
			s.Errorf("of what came early, the client heard %v and the character %v", p.heard[1:], submits)
		}
	})
}

func TestLinkIsClosedIfItsCharacterNeverAnswers(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.connect(keys.Ticket{Character: "ada"}, nil)
		s.run(attachTimeout + linger)
		p.wantClosed(nodeUnavailable)
		p.wantDetach(false)
	})
}

func TestLoginIsRefusedUnderABadRewindPolicy(t *testing.T) {
	onStage(t, assembly.GatewayConfig{Rewind: rewind.Policy{Capacity: -1}}, func(s *stage) {
		p := s.seat("ada")
		s.run(linger)
		p.wantClosed(messages.CloseCode_CLOSE_CODE_REFUSED)
	})
}

func TestWelcomedConnectionAttachesAfterAProbeForAsLongAsItTakes(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.answer("ada", nil)
		p.tell(&messages.Probe{})
		if got := taken[*messages.Attach](s, p.character); len(got) != 1 || got[0].Login != firstLogin {
			s.Fatalf("the probe brought %v", got)
		}
		s.run(2 * attachTimeout)
		if got := taken[*messages.Attach](s, p.character); len(got) < 19 || len(got) > 22 || s.Count() != 1 {
			s.Errorf("%d attaches followed, and %d connections remain", len(got), s.Count())
		}
	})
}

func TestSteadyPlayIsOnePacketAFrameAndNoMailToTheCharacter(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		before, _ := p.wire()
		p.ticks = nil
		s.run(90 * tick)
		if mail := taken[interface{ GetConnection() *messages.Peer }](s, p.character); len(mail) != 0 {
			s.Errorf("the character got %v", mail)
		}
		for seq := range uint64(90) {
			p.command(&messages.Command{Settled: seq})
			p.tell(deliveries(1, 0, seq+1))
			s.run(tick)
		}
		s.run(tick)
		after, _ := p.wire()
		if got := heard(p, (*messages.ToClient).GetDelivery); after-before != 181 || len(p.ticks) != 181 || len(got) != 90 {
			s.Errorf("181 frames and 90 deliveries took %d packets, with %d snapshots and %d deliveries", after-before, len(p.ticks), len(got))
		}
		if watches := taken[*messages.Watch](s, "shard/"+firstShard); len(watches) < 6 || len(watches) > 7 {
			s.Errorf("%d watches in 6 s", len(watches))
		}
	})
}

func TestEndedIsPassedOnAndTheConnectionStops(t *testing.T) {
	for _, silent := range []bool{false, true} {
		onStage(t, assembly.GatewayConfig{}, func(s *stage) {
			p := s.play("ada")
			p.silent = silent
			p.tell(&messages.Ended{Closed: &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_DISPLACED, Reason: "elsewhere"}})
			if s.run(3 * tick); silent != (s.Count() == 1) {
				s.Errorf("with a client whose silence is %v, %d connections linger", silent, s.Count())
			}
			s.run(linger)
			p.wantClosed(messages.CloseCode_CLOSE_CODE_DISPLACED)
			if got := taken[*messages.Detach](s, p.character); len(got) != 0 {
				s.Errorf("the character got %v", got)
			}
		})
	}
}

func TestLeavingDetachesAndLeavesNothingRunning(t *testing.T) {
	for name, test := range map[string]struct {
		leave  func(*player)
		within time.Duration
		logout bool
	}{
		"goodbye":   {func(p *player) { p.say(&messages.ToServer{Body: &messages.ToServer_Goodbye{}}) }, 2 * step, true},
		"lost link": {func(p *player) { p.server.Closed() }, step, false},
		"silence":   {func(p *player) { p.silent = true }, silenceTimeout + linger + 2*tick, false},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, assembly.GatewayConfig{}, func(s *stage) {
				p := s.play("ada")
				test.leave(p)
				s.run(test.within)
				p.wantDetach(test.logout)
				if _, closed := p.wire(); !closed || s.Count() != 0 || testutil.ToFloat64(s.figures.Connections) != 0 || p.endpoint.Queued() != 0 {
					s.Errorf("closed: %v, connections: %d, bytes unconfirmed: %d", closed, s.Count(), p.endpoint.Queued())
				}
				if s.run(tick); s.sweeper.running || len(s.relaysOf(firstShard)) != 0 {
					s.Error("the timer or the relay outlives the last connection")
				}
				s.players = nil
				s.play("ada")
			})
		})
	}
}

func TestDetachIsRepeatedAFewTimes(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		s.deaf = true
		p := s.play("ada")
		p.server.Closed()
		s.run(2 * linger)
		if got := taken[*messages.Detach](s, p.character); len(got) != 4 || s.Count() != 0 {
			s.Errorf("%d detaches, and %d connections remain", len(got), s.Count())
		}
	})
}

func TestTicketIsRefreshedEachMinuteAndWhenTheMembersChange(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.join("core", s.network.Endpoint("core"))
		leaving := s.join("leaving", s.network.Endpoint("leaving"))
		leaving.StartDraining(s.Context())
		s.run(5 * time.Second)
		resumes := heard(p, (*messages.ToClient).GetResume)
		if last := resumes[len(resumes)-1]; !slices.Equal(last.Udp, []string{"core:7777"}) || !slices.Equal(last.Http, []string{"http://core"}) {
			s.Errorf("the fallbacks are %v and %v", last.Udp, last.Http)
		}
		p.heard = nil
		if s.run(ticketRefresh); len(heard(p, (*messages.ToClient).GetResume)) != 1 {
			s.Errorf("in a minute the client heard %v", p.heard)
		}
	})
}

func TestIsolatedNodeRedirectsAndRefusesUntilItIsBack(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		heal := s.uplink.Cut()
		s.run(7 * time.Second)
		if got := heard(p, (*messages.ToClient).GetRedirect); len(got) < 2 || s.Admit(keys.Ticket{Login: 1}).GetCode() != nodeUnavailable {
			s.Errorf("%d redirects, and Admit says %v", len(got), s.Admit(keys.Ticket{}))
		}
		taken[*messages.Attach](s, p.character)
		heal()
		s.run(3 * time.Second)
		p.heard = nil
		s.run(5 * time.Second)
		if got := taken[*messages.Attach](s, p.character); len(got) == 0 || len(p.heard) != 0 || s.Admit(keys.Ticket{}) != nil {
			s.Errorf("afterwards: %d attaches, the client hears %v, and Admit says %v", len(got), p.heard, s.Admit(keys.Ticket{}))
		}
	})
}

func TestDrainRedirectsWhilePlayGoesOnAndThenLogsEveryoneOut(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.Redirect()
		p.ticks = nil
		if s.run(90 * tick); len(heard(p, (*messages.ToClient).GetRedirect)) != 2 || len(p.ticks) != 90 {
			s.Errorf("the client heard %v, with %d snapshots", p.heard, len(p.ticks))
		}
		if s.Admit(keys.Ticket{}).GetCode() != nodeUnavailable || s.Accept(keys.Ticket{}, nil, &player{}) != nil {
			s.Error("a draining node takes links")
		}
		s.CloseAll(&messages.Closed{Code: messages.CloseCode_CLOSE_CODE_SHUTDOWN, Reason: "good night"})
		s.run(3 * tick)
		p.wantClosed(messages.CloseCode_CLOSE_CODE_SHUTDOWN)
		p.wantDetach(true)
	})
}

func TestFullNodeRefusesLoginsAndTakesResumes(t *testing.T) {
	onStage(t, assembly.GatewayConfig{MaxConnections: 1}, func(s *stage) {
		s.play("ada")
		if got := s.Admit(keys.Ticket{Character: "bob"}); got.GetCode() != messages.CloseCode_CLOSE_CODE_REFUSED || got.Reason == "" {
			s.Errorf("a new login gets %v", got)
		}
		s.connect(keys.Ticket{Character: "bob", Login: 3}, nil)
	})
}

func TestClosingTheGatewayIsACrash(t *testing.T) {
	onStage(t, assembly.GatewayConfig{}, func(s *stage) {
		p := s.play("ada")
		s.Close()
		s.run(time.Second)
		if _, closed := p.wire(); !closed || s.Count() != 0 || len(p.heard) != 0 || len(taken[*messages.Detach](s, p.character)) != 0 {
			s.Errorf("closed: %v, connections: %d, heard: %v, or a Detach was sent", closed, s.Count(), p.heard)
		}
	})
}
