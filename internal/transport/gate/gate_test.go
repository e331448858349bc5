package gate

import (
	"testing"
	"time"
)

func TestFourRoundsATickEndJustBeforeIt(t *testing.T) {
	const tick = time.Second / 30
	second := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	now := second
	for n := range 90 {
		for range 4 {
			wait := UntilRound(now)
			if wait <= 0 || wait > tick/4+time.Microsecond {
				t.Fatalf("at %v, the next round is in %v", now, wait)
			}
			now = now.Add(wait)
		}
		boundary := second.Add(time.Duration(n+1) * time.Second / 30)
		if lead := boundary.Sub(now); (lead - roundLead).Abs() > time.Microsecond {
			t.Fatalf("tick %d comes %v after a round, want %v", n+1, lead, roundLead)
		}
	}
}

func TestALinkGetsItsBurstAndThenItsRate(t *testing.T) {
	var limit PacketLimit
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, step := range []struct {
		after time.Duration
		want  int
	}{{0, packetBurst}, {time.Second / 10, packetsPerSecond / 10}, {time.Hour, packetBurst}} {
		now = now.Add(step.after)
		allowed := 0
		for range 2 * packetBurst {
			if limit.Allow(now) {
				allowed++
			}
		}
		if allowed != step.want {
			t.Errorf("after %v, %d packets pass at once, want %d", step.after, allowed, step.want)
		}
	}
}
