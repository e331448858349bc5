package client_test

import (
	"errors"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

// resumed checks that the game has seen nothing but a pause.
func (s stage) resumed(c *client.Client, node string, times int, pause time.Duration) {
	s.Helper()
	stats := c.Stats()
	if c.Err() != nil || stats.Node != node || stats.Resumes != times || stats.LongestGap > pause {
		s.Errorf("on %s after %d resumes, a pause of %s and error %v; want %s, %d and at most %s",
			stats.Node, stats.Resumes, stats.LongestGap, c.Err(), node, times, pause)
	}
}

func TestRedirectMovesWithHardlyAPause(t *testing.T) {
	onStage(t, 2, func(s stage) {
		s.Net.SetFaults(simnet.Faults{Delay: 25 * time.Millisecond})
		c := s.connect(client.Options{})
		c.Picture(time.Now())
		s.walk(c, 5, 30)
		s.ada(func(p *scripted.Player) { p.Link.Redirect() })
		for range 30 {
			s.walk(c, 5, 1)
			if p := c.Picture(time.Now()); len(p.Entities) != 1 || p.Self().Entered || len(p.Left) > 0 {
				s.Fatalf("the picture changed to %+v", p)
			}
		}
		s.resumed(c, "node-2", 1, 2*tick)
		s.ada(func(p *scripted.Player) {
			want := &messages.Hello{Link: 2, Received: &messages.Cursor{Stream: 1, Seq: 1}, Visit: 1, Epoch: 1}
			equal(s, "hello", proto.Equal(p.Link.Hello, want), true)
		})
	})
}

func TestCrashedNodesCostLittleEach(t *testing.T) {
	onStage(t, 3, func(s stage) {
		c := s.connect(client.Options{})
		s.Nodes[0].Kill()
		s.Nodes[1].Kill()
		s.walk(c, 5, 90)
		s.resumed(c, "node-3", 1, 1600*time.Millisecond)
	})
}

func TestResumeFindsANodeThroughTheURLs(t *testing.T) {
	onStage(t, 2, func(s stage) {
		s.Do(func() { s.Nodes[0].Secretive = true })
		c := s.connect(client.Options{})
		s.Nodes[0].Kill()
		time.Sleep(3 * time.Second)
		s.resumed(c, "node-2", 1, 1600*time.Millisecond)
		s.ada(func(p *scripted.Player) { equal(s, "link", p.Link.Hello.GetLink(), 3) })
	})
}

func TestDeadFlowIsLeftForANewLocalPort(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		old := netip.MustParseAddrPort("100.0.0.1:50000") // The first address that the network gives out.
		s.Net.Tap(func(d simnet.Datagram) bool { return d.From != old && d.To != old })
		s.walk(c, 5, 90)
		s.resumed(c, "node-1", 1, 1200*time.Millisecond)
	})
}

func TestUnavailableNodeIsLeftAtOnce(t *testing.T) {
	onStage(t, 2, func(s stage) {
		c := s.connect(client.Options{})
		s.ada(func(p *scripted.Player) { p.Link.End(draining.GetCode(), draining.GetReason()) })
		time.Sleep(time.Second)
		s.resumed(c, "node-2", 1, 3*tick)
	})
}

func TestSearchStopsWhenTheOldLinkSpeaksAgain(t *testing.T) {
	onStage(t, 2, func(s stage) {
		c := s.connect(client.Options{})
		s.Net.SetFaults(simnet.Faults{Loss: 1})
		time.Sleep(1100 * time.Millisecond)
		old := netip.MustParseAddrPort("100.0.0.1:50000")
		s.Net.Tap(func(d simnet.Datagram) bool { return d.From == old || d.To == old })
		s.Net.SetFaults(simnet.Faults{})
		time.Sleep(500 * time.Millisecond)
		s.Net.Tap(nil)
		time.Sleep(20 * time.Second)
		s.resumed(c, "node-1", 0, 1500*time.Millisecond)
	})
}

func TestWorkingLinkIsKeptWhileAttemptsFail(t *testing.T) {
	for name, spoil := range map[string]func(*scripted.Node){
		"refused": func(n *scripted.Node) { n.Refusal = draining },
		"expired": func(n *scripted.Node) { n.Farewell = &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_EXPIRED} },
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, 2, func(s stage) {
				c := s.connect(client.Options{})
				s.ada(func(p *scripted.Player) {
					spoil(s.Nodes[0])
					spoil(s.Nodes[1])
					p.Link.Redirect()
				})
				time.Sleep(90 * time.Second)
				s.resumed(c, "node-1", 0, 2*tick)

				// With no link, the client would believe a farewell, so none may be on its way.
				s.Do(func() {
					for _, n := range s.Nodes {
						n.Refusal, n.Farewell = draining, nil
					}
				})
				time.Sleep(100 * time.Millisecond)

				// The pause between attempts is long by now, and must not delay this.
				s.ada(func(p *scripted.Player) {
					s.Nodes[1].Refusal = nil
					p.Link.End(draining.GetCode(), draining.GetReason())
				})
				time.Sleep(time.Second)
				s.resumed(c, "node-2", 1, 300*time.Millisecond)
				s.ada(func(p *scripted.Player) { equal(s, "backed off", p.Link.Hello.GetLink() < 120, true) })
			})
		})
	}
}

func TestAbandonedAttemptThatAttachedIsFollowedByAnother(t *testing.T) {
	onStage(t, 2, func(s stage) {
		c := s.connect(client.Options{})
		s.ada(func(p *scripted.Player) {
			s.Nodes[1].Mute = true
			p.Link.Redirect()
		})
		time.Sleep(10 * time.Second)
		s.resumed(c, "node-1", 1, 6*time.Second)
	})
}

func TestExpiredLoginEndsWhenNoLinkWorks(t *testing.T) {
	onStage(t, 2, func(s stage) {
		c := s.connect(client.Options{})
		s.Do(func() { s.Nodes[1].Farewell = &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_EXPIRED} })
		s.Nodes[0].Kill()
		time.Sleep(2 * time.Second)
		equal(s, "code", as[*client.CloseError](s, c.Err()).Code, client.ClosedExpired)
	})
}

func TestClientGivesUpAfterAMinuteWithoutALink(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		s.Nodes[0].Kill()
		call := c.Command(wrapperspb.Bool(true))
		time.Sleep(59 * time.Second)
		equal(s, "error before the minute", c.Err(), nil)
		time.Sleep(3 * time.Second)
		if err := s.outcome(call); !errors.Is(err, client.ErrUnknown) || !errors.Is(err, client.ErrUnreachable) {
			s.Errorf("the unanswered call ended with %v", err)
		}
	})
}

func TestCommandWhoseAnswerIsLostIsRepeatedAndHeardOnce(t *testing.T) {
	onStage(t, 2, func(s stage) {
		c := s.connect(client.Options{})
		equal(s, "first outcome", s.outcome(c.Command(wrapperspb.Bool(true))), nil)
		s.Net.Tap(func(d simnet.Datagram) bool { return d.From.String() != s.Nodes[0].UDP })
		answered := c.Command(wrapperspb.Bool(true))
		time.Sleep(tick)
		s.holdCommands()
		c.Command(wrapperspb.Bool(true))
		c.Claim(c.Latest(), wrapperspb.Bool(true))

		equal(s, "outcome", s.outcome(answered), nil)
		time.Sleep(time.Second)
		s.ada(func(p *scripted.Player) {
			equalLists(s, "commands run", p.Ran, 1, 2)
			repeats := p.Received[len(p.Received)-2:]
			for i, command := range repeats {
				equal(s, "id", command.GetId(), uint64(3+i))
				equal(s, "settled", command.GetSettled(), 2)
				equal(s, "aged", command.GetAgeMs() > 900, true)
				equal(s, "visit", command.GetVisit(), 1)
			}
			equal(s, "the claim's view on another link", repeats[1].GetClaim().GetView(), 0)
		})
	})
}

func TestNothingIsLostOrDoubledThroughManyResumesOnABadNetwork(t *testing.T) {
	onStage(t, 3, func(s stage) {
		s.Net.SetFaults(simnet.Faults{Loss: 0.2, Repeat: 0.1, Delay: 20 * time.Millisecond, Jitter: 40 * time.Millisecond})
		s.Do(func() {
			s.Handle = func(p *scripted.Player, command *messages.Command) *messages.Result {
				p.Tell(wrapperspb.UInt64(command.GetId()))
				return &messages.Result{Outcome: messages.Outcome_OUTCOME_DONE}
			}
		})
		var events atomic.Uint64
		c := s.connect(client.Options{OnEvent: func(m proto.Message) {
			equal(s, "event", m.(*wrapperspb.UInt64Value).GetValue(), events.Add(1))
		}})

		var calls []*client.Call
		for i := range 300 {
			switch i % 30 {
			case 10:
				s.ada(func(p *scripted.Player) { p.Link.Redirect() })
			case 25:
				s.ada(func(p *scripted.Player) { p.Link.End(draining.GetCode(), draining.GetReason()) })
			}
			calls = append(calls, c.Command(wrapperspb.Bool(true)))
			s.walk(c, 5, 4)
		}
		for _, call := range calls {
			equal(s, "outcome", s.outcome(call), nil)
		}
		time.Sleep(time.Second)
		equal(s, "events", events.Load(), 300)
		equal(s, "resumed often", c.Stats().Resumes >= 15, true)
	})
}
