package keys

import (
	"bytes"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
)

var now = time.UnixMilli(1_700_000_000_000)

func ringOf(t testing.TB, lines ...string) *Ring {
	t.Helper()
	r, err := Parse([]byte(strings.Join(lines, "\n")))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTicketOpensOnAnotherNodeAsItWasIssued(t *testing.T) {
	key := Generate()
	issuer, opener := ringOf(t, key), ringOf(t, key)
	names := rapid.StringN(0, -1, MaxName)
	seeded.Check(t, func(t *rapid.T) {
		want := Ticket{
			Character: names.Draw(t, "character"),
			Account:   names.Draw(t, "account"),
			Login:     rapid.Uint64().Draw(t, "login"),
			Expires:   now.Add(time.Duration(rapid.IntRange(0, 1e9).Draw(t, "life")) * time.Millisecond),
		}
		var sealed []byte
		sealed, want.Secret = issuer.Issue(want)
		before := bytes.Clone(sealed)
		if got, err := opener.Open(sealed, now); err != nil || got != want {
			t.Fatalf("got %+v, %v; want %+v", got, err, want)
		}
		if !bytes.Equal(sealed, before) || bytes.Contains(sealed, want.Secret[:]) {
			t.Fatal("the sealed ticket was changed, or shows its secret")
		}
	})
}

func TestLongestNamesFitAndFarLongerOnesDoNotOpen(t *testing.T) {
	r := ringOf(t, Generate())
	for size, want := range map[int]error{MaxName: nil, MaxTicket / 2: ErrMalformed, 1 << 16: ErrMalformed} {
		name := strings.Repeat("x", size)
		sealed, _ := r.Issue(Ticket{Character: name, Account: name, Login: math.MaxUint64, Expires: now})
		if _, err := r.Open(sealed, now); !errors.Is(err, want) {
			t.Errorf("names of %d bytes: got %v, want %v", size, err, want)
		}
	}
}

func TestNoNonceOrSecretRepeatsAcrossNodesAndRestarts(t *testing.T) {
	key, seen := Generate(), map[string]bool{}
	for range 20 {
		r := ringOf(t, key)
		for range 100 {
			sealed, secret := r.Issue(Ticket{Character: "ada", Expires: now})
			seen[string(sealed[nonceAt:headerSize])], seen[string(secret[:])] = true, true
		}
	}
	if len(seen) != 2*20*100 {
		t.Errorf("only %d values are distinct", len(seen))
	}
}

func TestEveryChangedOrMissingByteIsNoticed(t *testing.T) {
	r := ringOf(t, Generate())
	sealed, _ := r.Issue(Ticket{Character: "ada", Expires: now})
	for i := range sealed {
		want := ErrForged
		if i == 0 {
			want = ErrMalformed
		} else if i < nonceAt {
			want = ErrUnknownKey
		}
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := r.Open(changed, now); !errors.Is(err, want) {
			t.Errorf("byte %d changed: got %v, want %v", i, err, want)
		}
		if _, err := r.Open(sealed[:i], now); err == nil {
			t.Errorf("opened when cut to %d bytes", i)
		}
	}
}

func TestTicketExpires(t *testing.T) {
	r := ringOf(t, Generate())
	for _, expires := range []time.Time{now.Add(-time.Millisecond), {}} {
		sealed, _ := r.Issue(Ticket{Character: "ada", Expires: expires})
		if _, err := r.Open(sealed, now); !errors.Is(err, ErrExpired) {
			t.Errorf("expiring at %v: got %v", expires, err)
		}
	}
}

func TestNodesOneRotationStepApartOpenEachOthersTickets(t *testing.T) {
	old, next := Generate(), Generate()
	steps := []*Ring{ringOf(t, old), ringOf(t, old, next), ringOf(t, next, old), ringOf(t, next)}
	for i, issuer := range steps {
		sealed, _ := issuer.Issue(Ticket{Character: "ada", Expires: now})
		for j, opener := range steps {
			_, err := opener.Open(sealed, now)
			if apart := max(i-j, j-i); apart <= 1 && err != nil || apart == 3 && !errors.Is(err, ErrUnknownKey) {
				t.Errorf("issued at step %d, opened at step %d: %v", i, j, err)
			}
		}
	}
}

func FuzzOpen(f *testing.F) {
	r := ringOf(f, strings.Repeat("ab", keySize))
	sealed, _ := r.Issue(Ticket{Character: "ada", Expires: now})
	f.Add(sealed)
	f.Add(make([]byte, namesAt))
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, err := r.Open(data, now); err == nil && got.Character != "ada" {
			t.Errorf("opened a ticket that was never issued: %+v", got)
		}
		// Bytes that were never sealed cannot reach the body's decoder through Open.
		if len(data) >= namesAt {
			if got, err := decodeTicket(data, now); err == nil && got.Character+got.Account != string(data[namesAt:]) {
				t.Errorf("the names changed: %+v", got)
			}
		}
	})
}
