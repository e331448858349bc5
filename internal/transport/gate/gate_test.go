package gate

import (
	"testing"
	"time"
)

func TestFiveRoundsATickEndJustBeforeIt(t *testing.T) {
	const tick = time.Second / 30
	second := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	now := second
	for n := range 90 {
		for range 5 {
			wait := UntilRound(now)
			if wait <= 0 || wait > tick/4 {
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
