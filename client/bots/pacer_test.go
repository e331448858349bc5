package bots

import (
	"testing"
	"time"
)

func TestPacerSpreadsBotsInClumpsWithoutDrift(t *testing.T) {
	const count = 100
	p := newPacer(count, func(int) int64 { return 30 })
	var ticks [count]int
	for now := time.Duration(0); now < time.Minute; {
		inClump := 0
		now = p.step(now, func(bot int) int64 {
			ticks[bot]++
			inClump++
			return 30
		}) + 300*time.Microsecond // Timers are late.
		if inClump < 2 || inClump > 4 {
			t.Fatalf("%d bots in the clump before %s, want about 3", inClump, now)
		}
	}
	for bot, got := range ticks {
		if got != 1800 {
			t.Fatalf("bot %d ticked %d times in a minute", bot, got)
		}
	}
}

func TestPacerFollowsTheSceneAndSkipsALongStall(t *testing.T) {
	p := newPacer(1, func(int) int64 { return 30 })
	ticks := 0
	play := func(from, to time.Duration) {
		for now := from; now < to; {
			now = p.step(now, func(int) int64 { ticks++; return 10 })
		}
	}
	play(0, time.Second)
	play(time.Minute, time.Minute+time.Second)
	if want := 20 + maxCatchUp; ticks != want {
		t.Errorf("%d ticks in two seconds at 10 Hz around a stall, want %d", ticks, want)
	}
}
