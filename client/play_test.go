package client_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

func TestSteadyPlaySendsOnePacketAnInput(t *testing.T) {
	onStage(t, 1, func(s stage) {
		s.Net.SetFaults(simnet.Faults{Delay: 20 * time.Millisecond})
		c := s.connect(client.Options{})
		s.walk(c, 5, 30)
		var before int
		s.ada(func(p *scripted.Player) { before = p.Link.Packets })
		for range 10 {
			s.ada(func(p *scripted.Player) { p.Tell(wrapperspb.String("its ack rides with an input")) })
			s.walk(c, 5, 30)
		}
		s.ada(func(p *scripted.Player) { equal(s, "packets", p.Link.Packets-before, 300) })
	})
}

func TestClientWithoutInputsAcksEveryFewSnapshots(t *testing.T) {
	onStage(t, 1, func(s stage) {
		s.connect(client.Options{})
		time.Sleep(10 * time.Second)
		s.ada(func(p *scripted.Player) {
			if p.Link.Packets < 55 || p.Link.Packets > 65 {
				s.Errorf("%d packets answered 300 snapshots, want a fifth as many", p.Link.Packets)
			}
		})
	})
}

func TestBytesAreWholeDatagrams(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		time.Sleep(tick / 2)
		var down heard[int]
		s.Net.Tap(func(d simnet.Datagram) bool {
			if d.From.String() == s.Nodes[0].UDP {
				down.add(len(d.Data))
			}
			return true
		})
		c.ResetStats()
		s.walk(c, 5, 30)
		var total int64
		for _, size := range down.all() {
			total += int64(size)
		}
		equal(s, "bytes", c.Stats().BytesDown, total)
		equal(s, "snapshots", c.Stats().Snapshots, 30)
	})
}

func TestSimulatedNetworkShowsInTheStats(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{Loss: 0.2, Latency: 50 * time.Millisecond})
		c.ResetStats()
		s.walk(c, 5, 1000)
		stats := c.Stats()
		if stats.Snapshots < 730 || stats.Snapshots > 870 || stats.Loss == 0 || (stats.RoundTrip-105*time.Millisecond).Abs() > 10*time.Millisecond {
			s.Errorf("got %+v, want four snapshots in five and a round trip of 100 ms", stats)
		}
		equal(s, "refilled budget", stats.RewindBudget, 120)
		s.ada(func(p *scripted.Player) {
			if p.Inputs < 985 {
				s.Errorf("%d inputs of 1000 arrived", p.Inputs)
			}
		})
	})
}

func TestCommandEndsAsDoneRefusedOrUnknown(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		reply, err := c.CommandTo("market/main", wrapperspb.String("buy")).Wait(s.Context())
		if err != nil || !proto.Equal(reply, wrapperspb.String("buy")) {
			s.Errorf("got %v and %v, want the echo", reply, err)
		}
		s.ada(func(p *scripted.Player) { equal(s, "target", p.Received[0].GetTarget(), "market/main") })

		s.Do(func() {
			s.Handle = func(p *scripted.Player, command *messages.Command) *messages.Result {
				if command.GetId() == 3 {
					return &messages.Result{Outcome: messages.Outcome_OUTCOME_UNKNOWN}
				}
				p.Link.Say(&messages.ToClient{Body: &messages.ToClient_Refused{Refused: &messages.Result{
					Id: command.GetId(), Outcome: messages.Outcome_OUTCOME_REFUSED,
					Refusal: &messages.Refusal{Code: messages.RefusalCode_REFUSAL_CODE_RATE, Reason: "too fast", RetryAfterMs: 40},
				}}})
				return nil
			}
		})
		equal(s, "refusal", *as[*client.Refusal](s, s.outcome(c.Command(wrapperspb.Bool(true)))),
			client.Refusal{Code: client.RefusedRate, Reason: "too fast", RetryAfter: 40 * time.Millisecond})
		equal(s, "after a crash", s.outcome(c.Command(wrapperspb.Bool(true))), client.ErrUnknown)
	})
}

func TestCommandsPastALimitFailAtOnce(t *testing.T) {
	for name, fill := range map[string]struct{ count, size int }{"count": {64, 1}, "bytes": {4, 250 << 10}} {
		t.Run(name, func(t *testing.T) {
			onStage(t, 1, func(s stage) {
				c := s.connect(client.Options{})
				command := wrapperspb.Bytes(make([]byte, fill.size))
				var last *client.Call
				for range fill.count {
					last = c.Command(command)
				}
				equal(s, "busy", errors.Is(s.outcome(c.Command(command)), client.ErrBusy), true)
				equal(s, "the last that fitted", s.outcome(last), nil)
				equal(s, "once there is room", s.outcome(c.Command(command)), nil)
			})
		})
	}
}

func TestWhatNoNodeTakesIsNotSent(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		for _, call := range []*client.Call{
			c.Command(nil), c.Command(wrapperspb.Bytes(make([]byte, 256<<10))), c.Command(wrapperspb.String("\xff")),
			c.CommandTo("", wrapperspb.Bool(true)), c.CommandTo("market/\xff", wrapperspb.Bool(true)), c.Claim(nil, wrapperspb.Bool(true)),
		} {
			equal(s, "code", as[*client.Refusal](s, s.outcome(call)).Code, client.RefusedInvalid)
		}
		if _, err := c.Input(wrapperspb.Bytes(make([]byte, 128))); err == nil {
			s.Error("an input of 131 bytes was taken")
		}
		equal(s, "a good command", s.outcome(c.Command(wrapperspb.Bool(true))), nil)
		s.ada(func(p *scripted.Player) { equalLists(s, "commands run", p.Ran, 1) })
	})
}

func TestClaimNamesTheMomentThatThePlayerSaw(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		before := c.Picture(time.Now())
		s.ada(func(p *scripted.Player) { p.Show("arena/1", 2, 1) })
		time.Sleep(time.Second + tick/2)

		seen := c.Picture(time.Now())
		if behind := c.Latest().Tick - seen.Tick; math.Abs(behind-2.5) > 0.1 {
			s.Errorf("the picture is %v ticks behind the newest, half a tick after it came", behind)
		}
		equal(s, "outcome", s.outcome(c.Claim(seen, wrapperspb.Bool(true))), nil)
		s.ada(func(p *scripted.Player) {
			equal(s, "visit", p.Received[0].GetVisit(), 2)
			equal(s, "claim", proto.Equal(p.Received[0].GetClaim(), &messages.Claim{View: 2, Tick: seen.Tick, DelayMs: 100}), true)
		})
		equal(s, "an old view's", as[*client.Refusal](s, s.outcome(c.Claim(before, wrapperspb.Bool(true)))).Code, client.RefusedMoved)
	})
}

func TestLostClaimComesWithTheNextInput(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{})
		s.walk(c, 5, 10)
		s.Net.SetFaults(simnet.Faults{Loss: 1})
		c.Claim(c.Latest(), wrapperspb.Bool(true))
		s.Net.SetFaults(simnet.Faults{})
		s.walk(c, 5, 1)
		s.ada(func(p *scripted.Player) { equalLists(s, "commands run", p.Ran, 1) })
	})
}

func TestUnknownEventsAreCountedAndSkipped(t *testing.T) {
	onStage(t, 1, func(s stage) {
		var events heard[string]
		c := s.connect(client.Options{OnEvent: func(m proto.Message) { events.add(m.(*wrapperspb.StringValue).GetValue()) }})
		s.ada(func(p *scripted.Player) {
			p.Deliver(&messages.Delivery{Body: &messages.Delivery_Event{Event: &messages.Event{Type: 12345}}})
			p.Deliver(&messages.Delivery{})
			p.Link.Say(&messages.ToClient{})
			p.Tell(wrapperspb.String("reliable"))
			spark := scripted.Event(wrapperspb.String("cosmetic"))
			s.Cosmetics = []snapshot.Cosmetic{{Type: spark.GetType(), Payload: spark.GetPayload()}}
		})
		time.Sleep(time.Second)
		equalLists(s, "events", events.all(), "cosmetic", "reliable")
		equal(s, "unknown", c.Stats().UnknownMessages, 3)
	})
}

func TestCallbackMayWaitForACommandAndClose(t *testing.T) {
	onStage(t, 1, func(s stage) {
		var c *client.Client
		var outcomes heard[error]
		s.connect(client.Options{
			OnSpawn: func(spawn client.Spawn) { c = spawn.Client },
			OnEvent: func(m proto.Message) {
				outcomes.add(s.outcome(c.Command(m)))
				c.Close()
			},
		})
		s.ada(func(p *scripted.Player) { p.Tell(wrapperspb.Bool(true)) })
		<-c.Done()
		equalLists(s, "outcomes", outcomes.all(), nil)
	})
}

func TestStuckCallbackEndsTheLoginInsteadOfFillingMemory(t *testing.T) {
	onStage(t, 1, func(s stage) {
		release := make(chan struct{})
		defer close(release)
		var snapshots heard[bool]
		c := s.connect(client.Options{OnSaved: func(string, int) { <-release }, OnSnapshot: func() { snapshots.add(true) }})
		time.Sleep(time.Second + tick/2)
		equal(s, "snapshots told", len(snapshots.all()), 31)

		for scene := range 20 {
			equal(s, "error so far", c.Err() == nil || scene > 15, true)
			s.ada(func(p *scripted.Player) {
				for page := range uint32(16) {
					p.Pages(&messages.WaypointPage{Scene: fmt.Sprint(scene), Index: page, Saved: math.MaxUint64})
				}
			})
			time.Sleep(2 * tick)
		}
		equal(s, "code", as[*client.CloseError](s, c.Err()).Code, client.ClosedTooSlow)
	})
}

func TestEachWaypointIsToldSavedOnceAcrossACrash(t *testing.T) {
	onStage(t, 1, func(s stage) {
		var news heard[string]
		c := s.connect(client.Options{
			OnSpawn:    func(client.Spawn) { news.add("spawn") },
			OnUnlocked: func(_ string, n int) { news.add(fmt.Sprint("unlocked ", n)) },
			OnSaved:    func(_ string, n int) { news.add(fmt.Sprint("saved ", n)) },
		})
		s.ada(func(p *scripted.Player) {
			p.Pages(&messages.WaypointPage{Scene: "wilds", Index: 1, Unlocked: 0b111})
			p.Pages(&messages.WaypointPage{Scene: "wilds", Index: 1, Unlocked: 0b111, Saved: 0b001})
			p.Pages(&messages.WaypointPage{Scene: "wilds", Index: 15, Unlocked: 1 << 63, Saved: 1 << 63})
			p.Pages(&messages.WaypointPage{Scene: "wilds", Index: 16, Unlocked: 1})
			// 65 was committed just before the crash, and 66 was not.
			p.Respawn(7,
				&messages.WaypointPage{Scene: "wilds", Unlocked: 1 | 1<<63, Saved: 1 | 1<<63},
				&messages.WaypointPage{Scene: "wilds", Index: 1, Unlocked: 0b011, Saved: 0b011},
				&messages.WaypointPage{Scene: "wilds", Index: 15, Unlocked: 1 << 63, Saved: 1 << 63})
		})
		time.Sleep(time.Second)

		equalLists(s, "news", news.all(),
			"spawn", "unlocked 64", "unlocked 65", "unlocked 66", "saved 64", "unlocked 1023", "saved 1023", "saved 65")
		unlocked, saved := c.Waypoints("wilds")
		equalLists(s, "unlocked", unlocked, 0, 63, 64, 65, 1023)
		equalLists(s, "saved", saved, unlocked...)
		var gold wrapperspb.Int64Value
		equal(s, "sheet error", c.Sheet(&gold), nil)
		equal(s, "gold", gold.GetValue(), 7)
	})
}

func TestOlderViewIsNeverShown(t *testing.T) {
	onStage(t, 1, func(s stage) {
		var shards heard[string]
		c := s.connect(client.Options{OnView: func(v client.View) { shards.add(v.Shard) }})
		for _, place := range []struct {
			shard        string
			visit, epoch uint64
		}{{"arena/1", 2, 5}, {"arena/stale-owner", 2, 4}, {"wilds/left-behind", 1, 9}} {
			s.ada(func(p *scripted.Player) { p.Show(place.shard, place.visit, place.epoch) })
			time.Sleep(time.Second)
		}
		equalLists(s, "views", shards.all(), "wilds/1", "arena/1")
		if newest := c.Latest(); newest.Tick > 32 {
			s.Errorf("a snapshot of an older view was shown, at tick %v", newest.Tick)
		}
	})
}

func TestPredictionIsImmediateAndYieldsToTheServer(t *testing.T) {
	onStage(t, 1, func(s stage) {
		c := s.connect(client.Options{Latency: 75 * time.Millisecond})
		predictor := client.NewPredictor(c, func(self *client.Entity, speed *wrapperspb.DoubleValue, seconds float64) {
			self.Pos.X += speed.GetValue() * seconds
		})
		speed := wrapperspb.Double(0)
		var want float64
		for i := range 90 {
			if i == 45 {
				s.ada(func(p *scripted.Player) { p.X -= 10 }) // The server knows of a wall.
				want -= 10
			}
			speed.Value = float64(i % 7) // The game reuses its message.
			if _, err := predictor.Input(speed); err != nil {
				s.Fatal(err)
			}
			want += speed.GetValue() / scripted.TickRate
			if got := predictor.Self().Pos.X; math.Abs(got-want) > 0.011 && (i < 45 || i > 49) {
				s.Fatalf("input %d: predicted %v, want %v", i, got, want)
			}
			time.Sleep(tick)
		}
		if lead := predictor.Self().Pos.X - c.Self().Pos.X; lead < 0.2 {
			s.Errorf("the prediction leads the server by only %v", lead)
		}
	})
}

func TestCloseLogsOutThroughLoss(t *testing.T) {
	onStage(t, 1, func(s stage) {
		s.holdCommands()
		c := s.connect(client.Options{})
		call := c.Command(wrapperspb.Bool(true))
		s.Net.SetFaults(simnet.Faults{Loss: 1})
		time.AfterFunc(120*time.Millisecond, func() { s.Net.SetFaults(simnet.Faults{}) })
		start := time.Now()
		c.Close()
		<-c.Done()

		equal(s, "returned on the ack", time.Since(start) < 300*time.Millisecond, true)
		s.ada(func(p *scripted.Player) { equal(s, "logged out", p.LoggedOut, true) })
		if err := s.outcome(call); !errors.Is(err, client.ErrUnknown) || !errors.Is(err, client.ErrClosed) {
			s.Errorf("the unanswered call ended with %v", err)
		}
		equal(s, "a later call", s.outcome(c.Command(wrapperspb.Bool(true))), client.ErrClosed)
		_, err := c.Input(wrapperspb.Double(1))
		equal(s, "a later input", err, client.ErrClosed)
	})
}

func TestDisplacedClientIsToldWhyAndStaysAway(t *testing.T) {
	onStage(t, 2, func(s stage) {
		s.holdCommands()
		first := s.connect(client.Options{})
		call := first.Command(wrapperspb.Bool(true))
		second := s.connect(client.Options{})
		time.Sleep(5 * time.Second)

		equal(s, "code", as[*client.CloseError](s, first.Err()).Code, client.ClosedDisplaced)
		if err := s.outcome(call); !errors.Is(err, client.ErrUnknown) || !errors.Is(err, first.Err()) {
			s.Errorf("the unanswered call ended with %v", err)
		}
		equal(s, "the second login's resumes", second.Stats().Resumes, 0)
	})
}
