package login

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"
)

func TestGamesOwnFunctionDecidesAndItsTokenIsNeverShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Config{Authenticate: func(ctx context.Context, token string) (string, error) {
			switch token {
			case "hunter2-good":
				return "steam:42", nil
			case "hunter2-nobody":
				return "", nil
			case "hunter2-long":
				return strings.Repeat("x", maxCharacterID), nil
			case "hunter2-outage":
				return "", fmt.Errorf("checking %s: %w", token, ErrUnavailable)
			case "hunter2-slow":
				<-ctx.Done()
				return "", errors.New("gave up")
			case "hunter2-panic":
				panic("cannot handle " + token)
			case "hunter2-exit":
				runtime.Goexit()
			}
			return "ignored", errors.New("no such token as " + token)
		}})
		for token, want := range map[string]cause{
			"wrong": badToken, "nobody": badToken, "long": badAccount, "outage": undecided, "slow": undecided, "panic": hookPanicked, "exit": hookPanicked,
		} {
			if a := n.withToken("hunter2-"+token, "ada").expect(t, want.status, want.code); strings.Contains(a.Error, "hunter2") {
				t.Errorf("the player was told %q", a.Error)
			}
		}
		a := n.withToken("hunter2-good", "ada").expect(t, 200, "")
		if ticket, err := n.config.Keys.Open(a.Ticket, time.Now()); err != nil || ticket.Account != "steam:42" || ticket.Character != "steam%3A42:ada" {
			t.Errorf("got %+v, %v", ticket, err)
		}
		if log := n.log.String(); strings.Contains(log, "hunter2") || !strings.Contains(log, "hooks_test.go") {
			t.Errorf("want the panic's stack and no token in %s", log)
		}
	})
}

func TestGameRefusesABannedCharacterWithItsReason(t *testing.T) {
	n := start(t, Config{
		Options:      Options{Guests: true},
		Authenticate: func(_ context.Context, token string) (string, error) { return token, nil },
		Admit: func(_ context.Context, account, character string) error {
			return map[[2]string]error{
				{"7", "7:eve"}: errors.New("banned until Friday"),
				{"", "eve"}:    errors.New(strings.Repeat("禁", maxReason)),
				{"", "bob"}:    ErrUnavailable,
			}[[2]string{account, character}]
		},
	})
	n.withToken("7", "ada").expect(t, 200, "")
	n.withToken("8", "eve").expect(t, 200, "")
	if a := n.withToken("7", "eve").expect(t, 403, "refused"); a.Error != "banned until Friday" {
		t.Errorf("the reason is %q", a.Error)
	}
	if a := n.post(`{"guest":"eve"}`).expect(t, 403, "refused"); len(a.Error) > maxReason || strings.ContainsRune(a.Error, utf8.RuneError) {
		t.Errorf("the reason is %q", a.Error)
	}
	n.post(`{"guest":"bob"}`).expect(t, 503, "auth_unavailable")
	n.post(`{"guest":"7:ada"}`).expect(t, 400, "bad_name")
}

func TestStuckHookTimesOutAndCannotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls atomic.Int32
		unstuck := make(chan struct{})
		n := start(t, Config{Options: Options{Guests: true}, Admit: func(context.Context, string, string) error {
			calls.Add(1)
			<-unstuck
			return nil
		}})
		began := time.Now()
		for range 2 {
			var players sync.WaitGroup
			for range maxHookCalls + 10 {
				players.Go(func() { n.post(ada).expect(t, 503, "auth_unavailable") })
			}
			players.Wait()
		}
		if calls.Load() != maxHookCalls || time.Since(began) != 2*hookTimeout || strings.Count(n.log.String(), "[WARN]") != 1 {
			t.Errorf("%d calls in %v, with %d warnings", calls.Load(), time.Since(began), strings.Count(n.log.String(), "[WARN]"))
		}
		close(unstuck)
		n.post(ada).expect(t, 200, "")
	})
}
