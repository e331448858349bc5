package waystone_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

// withGifts lets a player post 1 from their sheet to a character that they name, who takes no more than 2.
func withGifts(f *fixture) *fixture {
	waystone.OnCharacterCommand(f.game, func(c *character, to *text) error {
		c.Sheet.Value--
		return c.Post(world.Character(to.GetValue()), wrapperspb.Int64(1))
	}, waystone.Lasting)
	waystone.OnPost(f.game, func(c *character, _ world.Address, gift *number) error {
		if c.Sheet.Value += gift.GetValue(); c.Sheet.GetValue() > 2 {
			return errors.New("the bag is full")
		}
		return nil
	})
	waystone.OnReturned(f.game, func(c *character, from world.Address, gift *number, reason string) error {
		c.Sheet.Value += gift.GetValue()
		return f.note(string(from), reason)
	})
	return f
}

func TestAPostReachesSomeoneOfflineAndGoesBackIfRefused(t *testing.T) {
	f := withGifts(newFixture())
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		w.Join("bob").Close()
		w.Advance(time.Minute)
		ada := w.Join("ada")
		for _, to := range []string{"bob", "bob", "bob", "nobody"} {
			do(t, ada, wrapperspb.String(to))
			w.Advance(time.Second)
		}
		f.wantNotes(t, "character/bob the bag is full", "character/nobody there is no such character")
		if mine, his := sheetOf(ada), sheetOf(w.Join("bob")); mine != -2 || his != 2 {
			t.Errorf("ada has %d and bob %d", mine, his)
		}
	})
}

func TestALastingCommandThatIsDoneSurvivesACrash(t *testing.T) {
	waystonetest.Run(t, withGifts(newFixture()).game, func(t *testing.T, w *waystonetest.World) {
		ada, bob := w.Join("ada"), w.Join("bob")
		do(t, ada, wrapperspb.String("bob"))
		w.Kill()
		w.Advance(30 * time.Second)
		if sheetOf(ada) != -1 || sheetOf(bob) != 1 || ada.Err() != nil {
			t.Errorf("ada has %d and bob %d; %v", sheetOf(ada), sheetOf(bob), ada.Err())
		}
	})
}

func TestAFailedHandlerChangesAndSendsNothing(t *testing.T) {
	f := newFixture()
	waystone.OnPost(f.banks, func(*bank, world.Address, *number) error { return f.note("posted") })
	waystone.OnCharacterCommand(f.game, func(c *character, _ *empty) error {
		c.Sheet.Value = 5
		return errors.Join(c.Post(f.banks.Address("a"), c.Sheet), c.Emit(c.Self(), c.Sheet), errors.New("changed my mind"))
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		_, err := ada.Do(&empty{})
		wantRefusal(t, err, client.RefusedByGame, "changed my mind")
		w.Advance(time.Minute)
		f.wantNotes(t)
		if events := waystonetest.Events[*number](ada); sheetOf(ada) != 0 || len(events) != 0 {
			t.Errorf("the sheet is %d, and the events %v", sheetOf(ada), events)
		}
	})
}

func TestWhatIsOverItsLimitFailsTheHandlerThatMadeIt(t *testing.T) {
	type character = waystone.Character[*blob]
	game := waystone.NewGame[*blob](waystone.GameConfig{Name: "limits"})
	waystone.AddScene[*empty](game, waystone.SceneConfig{Name: "hall", TickRate: 1})
	waystone.OnPost(game, func(*character, world.Address, *blob) error { return nil })
	bytes := func(n int) *blob { return wrapperspb.Bytes(make([]byte, n)) }
	// Each ignores its errors, which must not help it.
	repeat := func(times int, do func(*character, string) error) func(*character) {
		return func(c *character) {
			for i := range times {
				_ = do(c, fmt.Sprint(i))
			}
		}
	}
	mistakes := map[string]func(*character){
		"131072":         func(c *character) { c.Sheet.Value = make([]byte, 128<<10) },
		"65536":          func(c *character) { _ = c.Post(c.Self(), bytes(64<<10)) },
		"262144":         func(c *character) { _ = c.Emit(c.Self(), bytes(256<<10)) },
		"16384":          func(c *character) { c.Reply(bytes(16 << 10)) },
		"no handler":     func(c *character) { _ = c.Post(c.Self(), &empty{}) },
		"no such kind":   func(c *character) { _ = c.Post("guild/x", &blob{}) },
		"1 to 256 bytes": func(c *character) { _ = c.Post(world.Character(strings.Repeat("x", 257)), &blob{}) },
		"no scene":       func(c *character) { _ = c.Travel("moon", "") },
		"a valid name":   func(c *character) { _ = c.Travel("hall", "a.b") },
		"no waypoint 3":  func(c *character) { _ = c.Unlock("hall", 3) },
		"too many posts": repeat(1025, func(c *character, _ string) error { return c.Post(c.Self(), &blob{}) }),
		"timers":         repeat(1025, func(c *character, key string) error { return c.After(key, time.Hour, &blob{}) }),
		"64 groups":      repeat(65, (*character).JoinGroup),
		"256 asks": repeat(257, func(c *character, _ string) error {
			return waystone.Work(c.Context, func(context.Context) (*empty, error) { return &empty{}, nil }, func(*empty, error) {})
		}),
	}
	waystone.OnCharacterCommand(game, func(c *character, mistake *text) error {
		if commit := mistakes[mistake.GetValue()]; commit != nil {
			commit(c)
		} else {
			c.Sheet.Value = []byte("fine")
		}
		return nil
	}, waystone.Lasting)
	waystonetest.Run(t, game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for reason := range mistakes {
			_, err := ada.Do(wrapperspb.String(reason))
			wantRefusal(t, err, client.RefusedByGame, reason)
		}
		do(t, ada, &text{})
		if sheet := (&blob{}); !w.Saved(ada.Address(), sheet) || string(sheet.GetValue()) != "fine" {
			t.Errorf("the sheet was saved as %v", sheet)
		}
	})
}

func TestATimerFiresOnceAfterACrashUnlessReplacedOrCancelled(t *testing.T) {
	f := newFixture()
	waystone.OnActorCommand(f.banks, func(a *bank, _ world.Address, _ *empty) error {
		err := errors.Join(
			a.After("kept", 3*time.Minute, wrapperspb.String("kept")),
			a.After("replaced", time.Minute, wrapperspb.String("first")),
			a.After("replaced", 6*time.Minute, wrapperspb.String("second")),
			a.After("cancelled", time.Minute, wrapperspb.String("cancelled")))
		a.Cancel("cancelled")
		return err
	}, waystone.Lasting)
	waystone.OnPost(f.banks, func(a *bank, _ world.Address, timer *text) error {
		return f.note(timer.GetValue(), a.Now().Format("15:04"))
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		if _, err := ada.DoAt(f.banks.Address("a"), &empty{}); err != nil {
			t.Fatal(err)
		}
		ada.Close()
		w.Kill()
		w.Advance(8 * time.Minute)
		f.wantNotes(t, "kept 00:03", "second 00:06")
	})
}

func TestAPostOfAnUnknownTypeWaitsForANewerNode(t *testing.T) {
	newer := newFixture()
	waystone.OnCharacterCommand(newer.game, func(c *character, _ *empty) error { return c.After("later", time.Minute, &text{}) }, waystone.Lasting)
	waystone.OnPost(newer.game, func(*character, world.Address, *text) error { return newer.note("taken") })
	waystonetest.Run(t, newer.game, func(t *testing.T, w *waystonetest.World) {
		do(t, w.Join("ada"), &empty{})
		waystonetest.Deploy(w, newFixture().game)
		w.Advance(3 * time.Minute)
		newer.wantNotes(t)
		waystonetest.Deploy(w, newer.game)
		w.Advance(time.Second)
		newer.wantNotes(t, "taken")
	})
}

func TestClientsReachOnlyCommandHandlersWhichKnowTheirCaller(t *testing.T) {
	f := newFixture()
	waystone.OnActorCommand(f.banks, func(a *bank, from world.Address, _ *empty) error { return f.note(string(from), string(a.Self())) })
	waystone.OnPost(f.banks, func(*bank, world.Address, *number) error { return f.note("post") })
	waystone.OnTell(f.banks, func(*bank, world.Address, *number) error { return f.note("tell") })
	waystone.OnCharacterCommand(f.game, func(c *character, _ *text) error { return f.note("command of", c.Self().Name()) })
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada, bob := w.Join("ada"), w.Join("bob")
		_, err := ada.DoAt("bank/a", &number{})
		wantRefusal(t, err, client.RefusedInvalid, "takes no command")
		_, err = ada.DoAt(bob.Address(), &text{})
		wantRefusal(t, err, client.RefusedInvalid, "takes no command")
		_, err = ada.DoAt("bank/a\nb", &empty{})
		wantRefusal(t, err, client.RefusedInvalid, "control characters")
		if _, err := ada.DoAt(`bank/a.* > 'ü"/`, &empty{}); err != nil {
			t.Fatal(err)
		}
		f.wantNotes(t, `character/ada bank/a.* > 'ü"/`)
	})
}

func TestAnAskGetsItsAnswerOrAnErrorAcrossNodes(t *testing.T) {
	f := newFixture()
	waystone.OnAsk(f.banks, func(a *bank, from world.Address, n *number) error {
		if a.Reply(wrapperspb.String(from.Name() + " is welcome")); n.GetValue() < 0 {
			return errors.New("no debts")
		}
		return nil
	})
	waystone.AddPlainKind(f.game, "echo", func() actor.Actor { return echo{} })
	waystone.OnCharacterCommand(f.game, func(c *character, to *text) error {
		address, sign, _ := strings.Cut(to.GetValue(), " ")
		return waystone.Ask(c.Context, world.Address(address), wrapperspb.Int64(int64(-len(sign))), func(answer *text, err error) {
			_ = f.note(fmt.Sprintf("%s %v", answer.GetValue(), err))
		})
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for _, to := range []string{"bank/a", "bank/a -", "echo/a", "echo/a -"} {
			do(t, ada, wrapperspb.String(to))
			w.Advance(6 * time.Second)
			w.Move(world.Address(strings.TrimSuffix(to, " -")))
		}
		f.wantNotes(t, "ada is welcome <nil>", " no debts", "echo <nil>", " no answer came in time")
	})
}

// echo is a plain actor that ignores negative numbers.
type echo struct{}

func (echo) Receive(ctx actor.Context) {
	if n, ok := ctx.Message().(*number); ok && n.GetValue() >= 0 {
		ctx.Respond(wrapperspb.String("echo"))
	}
}

func TestSlowWorkRunsOffTheActorAndComesBackAsAHandler(t *testing.T) {
	f := newFixture()
	waystone.OnCharacterCommand(f.game, func(c *character, seconds *number) error {
		return waystone.Work(c.Context, func(ctx context.Context) (*number, error) {
			select {
			case <-time.After(time.Duration(seconds.GetValue()) * time.Second):
				return wrapperspb.Int64(6 / seconds.GetValue()), nil
			case <-ctx.Done():
				time.Sleep(time.Second)
				return nil, ctx.Err()
			}
		}, func(result *number, err error) {
			c.Sheet.Value += result.GetValue()
			_ = f.note(fmt.Sprint(err))
		})
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		for _, seconds := range []int64{60, 3, 0} {
			do(t, ada, wrapperspb.Int64(seconds))
		}
		w.Move(ada.Address()) // It waits for the work.
		w.Advance(2 * time.Second)
		f.wantNotes(t, "the work panicked: runtime error: integer divide by zero", "<nil>", "no answer came in time")
		if saved(w, ada.Address()) != 2 {
			t.Errorf("the sheet is %d", saved(w, ada.Address()))
		}
	})
}
