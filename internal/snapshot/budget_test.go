package snapshot

import (
	"math"
	"testing"
	"time"
)

// drain spends all that a budget gives, and returns the bytes of the last second.
func drain(b *Budget, seconds int, loss float64) (spent int) {
	for range seconds {
		spent = 0
		for range tickRate {
			b.Refill(time.Second/tickRate, loss)
			spent += b.Available()
			b.Spend(b.Available())
		}
	}
	return spent
}

func TestTheBudgetBacksOffUnderLossAndRecovers(t *testing.T) {
	b := NewBudget(30_000)
	for _, phase := range []struct {
		seconds int
		loss    float64
		want    int
	}{{2, 0, 30_000}, {60, 0.2, 24_000}, {5, 0.6, minBytesPerSecond}, {60, 1, minBytesPerSecond}, {6, 0, 30_000}, {1, math.NaN(), 30_000}} {
		if got := drain(&b, phase.seconds, phase.loss); got < phase.want-2 || got > phase.want+2 {
			t.Errorf("after %d s at loss %v: %d bytes a second, want %d", phase.seconds, phase.loss, got, phase.want)
		}
	}
}

func TestTheBudgetNeitherHoardsNorForgivesAtOnce(t *testing.T) {
	b := NewBudget(30_000)
	if b.Refill(time.Hour, 0); b.Available() != 3000 {
		t.Errorf("an idle hour saved %d bytes", b.Available())
	}
	b.Spend(4500)
	if b.Refill(-time.Hour, 0); b.Available() != 0 {
		t.Errorf("an overdrawn budget has %d bytes", b.Available())
	}
	if b.Refill(100*time.Millisecond, 0); b.Available() != 1500 {
		t.Errorf("after repaying its debt it has %d bytes", b.Available())
	}
}

func TestASmallBudgetHoldsWithLargeLooks(t *testing.T) {
	c, p, b := newCrowd(1, 60, 60), newPipe(1, 0, 3), NewBudget(2000)
	for i := 1; i < len(c.walkers); i++ {
		c.walkers[i].Look = make([]byte, MaxLook)
	}
	total, shown := 0, 0
	for _, f := range c.frames(30 * tickRate) {
		b.Refill(time.Second/tickRate, 0)
		p.allowance = b.Available()
		shown = len(p.send(t, f).Entities)
		b.Spend(len(p.body))
		total += len(p.body)
	}
	if total > 30*2000+2*MaxBody || shown != 60 {
		t.Errorf("%d bytes in 30 s showed %d entities", total, shown)
	}
}
