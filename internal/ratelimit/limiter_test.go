package ratelimit_test

import (
	"math"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/ratelimit"
	"github.com/waystone-engine/waystone/internal/seeded"
)

var start = time.Unix(1_700_000_000, 0)

func nth(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)})
}

func TestLimiterAgreesWithPlainTokenBuckets(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		burst := rapid.IntRange(1, 5).Draw(t, "burst")
		l, now := ratelimit.New(10, burst), start
		var spent [3]int // in hundredths of a token, one of which comes back each millisecond
		for range 100 {
			ms, who := rapid.IntRange(0, 150).Draw(t, "ms"), rapid.IntRange(0, 2).Draw(t, "who")
			now = now.Add(time.Duration(ms) * time.Millisecond)
			for i := range spent {
				spent[i] = max(0, spent[i]-ms)
			}
			want := spent[who]+100 <= burst*100
			if l.Allow(now, nth(who)) != want {
				t.Fatalf("want %v with %d spent", want, spent[who])
			}
			if want {
				spent[who] += 100
			}
		}
	})
}

func TestOneSubscriberHasOneBucket(t *testing.T) {
	for _, c := range []struct {
		first, second string
		shared        bool
	}{
		{"2001:db8:0:1::1", "2001:db8:0:1:ffff::2", true},
		{"2001:db8:0:1::1", "2001:db8:0:2::1", false},
		{"192.0.2.1", "::ffff:192.0.2.1", true},
		{"::ffff:192.0.2.1", "::ffff:192.0.2.2", false},
		{"fe80::1%a", "fe80::1%b", true},
		{"::1", "127.0.0.1", false},
	} {
		l := ratelimit.New(1, 1)
		if !l.Allow(start, netip.MustParseAddr(c.first)) || l.Allow(start, netip.MustParseAddr(c.second)) == c.shared {
			t.Errorf("%s and %s: want shared to be %v", c.first, c.second, c.shared)
		}
	}
}

func TestManyAddressesNeitherLockOutANewcomerNorFreeAHeavySender(t *testing.T) {
	l, heavy := ratelimit.New(1, 10), netip.MustParseAddr("192.0.2.1")
	for range 10 {
		l.Allow(start, heavy)
	}
	n := 0
	allocations := testing.AllocsPerRun(100_000, func() {
		if n++; !l.Allow(start, nth(n)) {
			t.Fatalf("newcomer %d was refused", n)
		}
	})
	if allocations != 0 {
		t.Errorf("each address cost %v allocations", allocations)
	}
	if l.Allow(start, heavy) {
		t.Error("the heavy sender was forgotten")
	}
}

func TestConcurrentCallersShareOneBurst(t *testing.T) {
	l := ratelimit.New(1, 100)
	var allowed atomic.Int32
	var wg sync.WaitGroup
	for range 400 {
		wg.Go(func() {
			if l.Allow(start, netip.Addr{}) {
				allowed.Add(1)
			}
		})
	}
	wg.Wait()
	if allowed.Load() != 100 {
		t.Errorf("%d were allowed, want 100", allowed.Load())
	}
}

func TestExtremeRatesDoNotOverflow(t *testing.T) {
	for perSecond, want := range map[float64]int{0: 5, -1: 5, math.Inf(1): 5, 1e-300: 2} {
		l, got := ratelimit.New(perSecond, 2), 0
		for range 5 {
			if l.Allow(start, nth(1)) {
				got++
			}
		}
		if got != want {
			t.Errorf("at %v a second, %d were allowed, want %d", perSecond, got, want)
		}
	}
}
