package connection

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

const (
	admitted    = messages.RefusalCode_REFUSAL_CODE_UNSPECIFIED
	overRate    = messages.RefusalCode_REFUSAL_CODE_RATE
	overBudget  = messages.RefusalCode_REFUSAL_CODE_REWIND_BUDGET
	wrongTime   = messages.RefusalCode_REFUSAL_CODE_CLAIM_TIME
	invalid     = messages.RefusalCode_REFUSAL_CODE_INVALID
	movedOn     = messages.RefusalCode_REFUSAL_CODE_MOVED
	aLongRestMs = math.MaxUint64
)

var arena = &messages.Scene{Name: "arena", TickRate: 30, Quantum: 0.01, MaxRewindMs: 500}

// counter is a limiter whose client is in view 1 at tick 130, on a link that explains any depth.
type counter struct {
	limiter
	now     time.Time
	waiting held
	sight   sight
}

func newCounter(t interface{ Fatal(...any) }, policy rewind.Policy, restedMs uint64) *counter {
	c := &counter{now: time.Unix(1, 0), sight: sight{view: 1, newest: 130, scene: arena, roundTrip: time.Second}}
	c.limiter = newLimiter(c.now, defaultCommandsPerSecond, policy, false)
	if err := c.fund(c.now, restedMs); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *counter) try(command *messages.Command) *messages.Refusal {
	return c.admit(c.now, command, &c.waiting, c.sight)
}

func (c *counter) obey(refusal *messages.Refusal) {
	c.now = c.now.Add(time.Duration(refusal.GetRetryAfterMs()) * time.Millisecond)
}

func claimAt(tick float64) *messages.Command {
	return &messages.Command{Claim: &messages.Claim{View: 1, Tick: tick, DelayMs: 100}}
}

func TestBadCommandsAreRefusedAndSpendNothing(t *testing.T) {
	for name, test := range map[string]struct {
		command *messages.Command
		want    messages.RefusalCode
	}{
		"NaN":              {claimAt(math.NaN()), invalid},
		"infinity":         {claimAt(math.Inf(-1)), invalid},
		"huge payload":     {&messages.Command{Payload: make([]byte, maxPayload+1)}, invalid},
		"huge target":      {&messages.Command{Target: strings.Repeat("a", maxTarget+1)}, invalid},
		"future":           {claimAt(130.01), wrongTime},
		"past the scene's": {claimAt(114.99), wrongTime},
		"another view":     {&messages.Command{Claim: &messages.Claim{View: 2, Tick: 129}}, movedOn},
		"an earlier link":  {&messages.Command{AgeMs: 1, Claim: &messages.Claim{View: 1, Tick: 129}}, movedOn},
	} {
		c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
		if got := c.try(test.command); got.GetCode() != test.want || got.Reason == "" || got.RetryAfterMs != 0 {
			t.Errorf("%s: got %v, want %v with a reason", name, got, test.want)
		}
		if c.budget.Remaining() != 120 || c.count.tokens != maxHeld || c.bytes.tokens != maxHeldBytes {
			t.Errorf("%s: the refusal was charged", name)
		}
	}
}

func TestClaimBeforeTheLastOneIsRefusedUntilTheViewChanges(t *testing.T) {
	c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
	c.sight.scene = &messages.Scene{TickRate: 30, MaxRewindMs: 2000}
	for _, step := range []struct {
		view uint32
		tick float64
		want messages.RefusalCode
	}{{1, 127, admitted}, {1, 100, wrongTime}, {1, 127, admitted}, {2, 100, admitted}} {
		c.sight.view = step.view
		if got := c.try(&messages.Command{Claim: &messages.Claim{View: step.view, Tick: step.tick}}); got.GetCode() != step.want {
			t.Errorf("%+v: got %v", step, got)
		}
	}
}

func TestClaimIsChargedOnceByWholeTicksWhateverItHolds(t *testing.T) {
	for tick, want := range map[float64]float64{115: 105, 120.5: 110, 130: 119} {
		c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
		blast := claimAt(tick)
		blast.Payload = []byte("eight pellets")
		if refusal := c.try(blast); refusal != nil || c.budget.Remaining() != want || blast.Claim.Tick != tick {
			t.Errorf("tick %v: got %v at tick %v with %v left, want %v left", tick, refusal, blast.Claim.Tick, c.budget.Remaining(), want)
		}
	}
}

func TestClaimIsClampedToWhatTheLinkExplains(t *testing.T) {
	c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
	c.sight.roundTrip = 0
	greedy := claimAt(115)
	greedy.Claim.DelayMs = math.MaxUint32
	if refusal := c.try(greedy); refusal != nil || greedy.Claim.Tick != 120 || c.budget.Remaining() != 110 {
		t.Errorf("got %v at tick %v with %v left, want tick 120 with 110", refusal, greedy.Claim.Tick, c.budget.Remaining())
	}
	c.sight.roundTrip = time.Second
	if next := claimAt(116); c.try(next) != nil || next.Claim.Tick != 120 {
		t.Errorf("a later claim is judged at %v, before the last one", next.Claim.Tick)
	}
}

func TestWithNoRewindClaimsAreJudgedAtTheNewestTick(t *testing.T) {
	c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
	c.claims.noRewind = true
	if shot := claimAt(120); c.try(shot) != nil || shot.Claim.Tick != 130 {
		t.Errorf("it is judged at %v", shot.Claim.Tick)
	}
}

func TestReconnectingEarnsNoMoreBudgetThanWaiting(t *testing.T) {
	c := newCounter(t, rewind.DefaultPolicy(), 100)
	if got := c.try(claimAt(115)); got.GetCode() != overBudget || got.RetryAfterMs < 150 || got.RetryAfterMs > 151 {
		t.Errorf("got %v, want a wait of 150 ms for the 9 ticks that are short", got)
	}
}

func TestClaimThatNoBudgetCoversIsNotToldToWait(t *testing.T) {
	c := newCounter(t, rewind.Policy{Capacity: 10, RefillPerSecond: 1, CostPerTick: 1}, aLongRestMs)
	if got := c.try(claimAt(115)); got.GetCode() != overBudget || got.RetryAfterMs != 0 {
		t.Errorf("got %v", got)
	}
}

func TestAllThatAResumeRepeatsIsAdmittedAndNoMoreIsHeld(t *testing.T) {
	for _, size := range []int{0, maxPayload} {
		c := newCounter(t, rewind.DefaultPolicy(), 0)
		for i := range min(maxHeld, maxHeldBytes/max(1, size)) {
			command := &messages.Command{Id: uint64(i + 1), Payload: make([]byte, size)}
			if refusal := c.try(command); refusal != nil {
				t.Fatalf("command %d of %d bytes: %v", i, size, refusal)
			}
			c.waiting.admit(c.now, command)
		}
		c.now = c.now.Add(time.Hour)
		if got := c.try(&messages.Command{Payload: []byte{1}}); got.GetCode() != overRate {
			t.Errorf("size %d: past the limit, got %v", size, got)
		}
		c.waiting.release(1)
		if got := c.try(&messages.Command{Payload: []byte{1}}); got != nil {
			t.Errorf("size %d: after a result, got %v", size, got)
		}
	}
}

func TestClientThatObeysRefusalsGetsItsRatesAndNoMore(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		c := newCounter(t, rewind.DefaultPolicy(), aLongRestMs)
		start, size, depth := c.now, rapid.IntRange(0, maxPayload).Draw(t, "size"), rapid.IntRange(0, 15).Draw(t, "depth")
		payload := make([]byte, size)
		const commands = 200
		for range commands {
			// It can be refused once by each of the count, the bytes and the budget.
			for refusals := 0; ; refusals++ {
				command := claimAt(130 - float64(depth))
				command.Payload = payload
				refusal := c.try(command)
				if refusal == nil {
					break
				} else if refusals == 3 {
					t.Fatalf("it waited as told, and got %v", refusal)
				}
				c.obey(refusal)
			}
		}
		least := max(
			float64(commands-maxHeld)/defaultCommandsPerSecond,
			float64(commands*size-maxHeldBytes)/commandBytesPerSecond,
			float64(commands*max(1, depth)-120)/60)
		if took := c.now.Sub(start).Seconds(); took < least-0.001 || took > least+0.1 {
			t.Fatalf("it took %v s, and the rates allow %v s", took, least)
		}
	})
}
