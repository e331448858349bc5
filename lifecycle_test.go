package waystone_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/geom"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

func TestHooksRunInOrderAndNotForAMoveOrAResume(t *testing.T) {
	f := newFixture()
	f.game.OnCreate(func(c *character) error { c.Sheet.Value = 7; return f.note("create") })
	f.game.OnLogin(func(*character) error { return f.note("login") })
	f.game.OnLogout(func(*character) error { return f.note("logout") })
	f.hall.OnCreate(func(*tick) error { return f.note("build") })
	f.hall.OnEnter(func(_ *tick, p *world.Player, sheet *number) {
		_ = f.note(fmt.Sprint("enter ", sheet.GetValue(), p.Returning(), p.Pos.X))
		p.Pos.X++
	})
	f.hall.OnLeave(func(*tick, *world.Player) { _ = f.note("leave") })
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		waystonetest.Deploy(w, f.game)
		ada.Close()
		w.Advance(time.Minute)
		w.Join("ada")
		f.wantNotes(t, "create", "login", "build", "enter 7 false 0", "logout", "leave", "login", "enter 7 true 1")
	})
}

func TestAHookCanRefuseALoginAndAHandlerCanKick(t *testing.T) {
	f := newFixture()
	f.game.OnLogin(func(c *character) error {
		if c.Sheet.GetValue() < 0 {
			return errors.New("you are banned")
		}
		return nil
	})
	waystone.OnCharacterCommand(f.game, func(c *character, _ *empty) error {
		c.Sheet.Value = -1
		c.Kick("for cheating")
		return nil
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		ada.Command(&empty{})
		<-ada.Done()
		if closed, ok := errors.AsType[*client.CloseError](ada.Err()); !ok || closed.Code != client.ClosedKicked || closed.Reason != "for cheating" {
			t.Errorf("the login ended with %v", ada.Err())
		}
		if _, err := w.TryJoin("ada"); err == nil || !strings.Contains(err.Error(), "you are banned") {
			t.Errorf("logging in again gave %v", err)
		}
	})
}

func TestAPartySharesANamedMatchWhichSurvivesAMoveButNoCrash(t *testing.T) {
	f := newFixture()
	match := waystone.AddScene[*number](f.game, waystone.SceneConfig{Name: "match", TickRate: 10, Capacity: 2, Disposable: true})
	waystone.OnCharacterCommand(f.game, func(c *character, party *text) error { return c.Travel("match", party.GetValue()) })
	waystone.OnCommand(match, func(t *tick, _ *world.Player, _ *empty) error {
		t.State.Value++
		t.Reply(t.State)
		return nil
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada, bob, eve := w.Join("ada"), w.Join("bob"), w.Join("eve")
		for _, p := range []*waystonetest.Player{ada, bob, eve} {
			do(t, p, wrapperspb.String("red"))
			w.Advance(time.Second)
		}
		if ada.Shard() != match.Address("red") || bob.Shard() != ada.Shard() || eve.View().Scene != "hall" {
			t.Fatalf("they are in %s, %s and %s", ada.Shard(), bob.Shard(), eve.Shard())
		}
		wantScore := func(want int64) {
			t.Helper()
			w.Advance(10 * time.Second)
			if got := do(t, ada, &empty{}).(*number).GetValue(); got != want {
				t.Fatalf("the score is %d, want %d", got, want)
			}
		}
		wantScore(1)
		wantScore(2)
		if w.Saved(ada.Shard(), &number{}) {
			t.Error("the match has a checkpoint")
		}
		w.Move(ada.Shard())
		wantScore(3)
		w.Crash(ada.Shard())
		wantScore(1)
	})
}

func TestAShardComesBackFromItsCheckpointWithItsEntities(t *testing.T) {
	f := newFixture()
	waystone.OnCommand(f.hall, func(t *tick, _ *world.Player, x *decimal) error {
		t.State.Value++
		e, err := t.Spawn(geom.Vec3{X: x.GetValue()}, nil)
		if err != nil {
			return err
		}
		return e.SetLook(wrapperspb.String("tree"))
	})
	waystonetest.Run(t, f.game, func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		do(t, ada, wrapperspb.Double(3))
		w.Advance(6 * time.Second)
		do(t, ada, wrapperspb.Double(4))
		w.Crash(ada.Shard())
		w.Advance(10 * time.Second)
		var look text
		seen := ada.Latest().Entities
		if len(seen) != 2 || seen[1].Pos.X != 3 || !seen[1].Look(&look) || look.GetValue() != "tree" || saved(w, ada.Shard()) != 1 {
			t.Errorf("ada sees %+v, and the state is %d", seen, saved(w, ada.Shard()))
		}
	})
}

// build is one build of a game whose sheet is a C.
func build[C proto.Message](version uint32, onCommand func(C)) *waystone.Game[C] {
	game := waystone.NewGame[C](waystone.GameConfig{Name: "evolving", Version: version})
	waystone.AddScene[*empty](game, waystone.SceneConfig{Name: "hall", TickRate: 1})
	waystone.OnCharacterCommand(game, func(c *waystone.Character[C], _ *empty) error { onCommand(c.Sheet); return nil }, waystone.Lasting)
	return game
}

func TestASheetIsUpgradedOnceForEachVersion(t *testing.T) {
	newer := build(3, func(*number) {})
	newer.OnUpgrade(func(sheet *number, from uint32) error {
		sheet.Value = sheet.GetValue()*10 + int64(from)
		return nil
	})
	waystonetest.Run(t, build(1, func(sheet *number) { sheet.Value = 9 }), func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		do(t, ada, &empty{})
		waystonetest.Deploy(w, newer)
		do(t, ada, &empty{})
		waystonetest.Deploy(w, newer)
		if do(t, ada, &empty{}); sheetOf(ada) != 912 {
			t.Errorf("the sheet is %d", sheetOf(ada))
		}
	})
}

func TestAnOlderBuildLeavesNewerStateAlone(t *testing.T) {
	waystonetest.Run(t, build(2, func(sheet *number) { sheet.Value = 9 }), func(t *testing.T, w *waystonetest.World) {
		do(t, w.Join("ada"), &empty{})
		waystonetest.Deploy(w, build(1, func(sheet *number) { sheet.Value = 1 }))
		if _, err := w.TryJoin("ada"); err == nil || saved(w, world.Character("ada")) != 9 {
			t.Errorf("the login gave %v, and the sheet is %d", err, saved(w, world.Character("ada")))
		}
	})
}

func TestUnknownFieldsSurviveALoadAndASave(t *testing.T) {
	// An Int64Value is a Duration without its second field.
	waystonetest.Run(t, build(0, func(sheet *durationpb.Duration) { sheet.Nanos = 5 }), func(t *testing.T, w *waystonetest.World) {
		ada := w.Join("ada")
		do(t, ada, &empty{})
		waystonetest.Deploy(w, build(0, func(sheet *number) { sheet.Value = 1 }))
		do(t, ada, &empty{})
		if sheet := (&durationpb.Duration{}); !w.Saved(ada.Address(), sheet) || sheet.GetSeconds() != 1 || sheet.GetNanos() != 5 {
			t.Errorf("the sheet is %v", sheet)
		}
	})
}

func TestAReplayNamesTheFirstTickThatDiffers(t *testing.T) {
	gameWith := func(slipAt uint64) *waystone.Game[*number] {
		f := newFixture()
		waystone.OnInput(f.hall, func(t *tick, p *world.Player, speed *decimal) { p.Pos.X += speed.GetValue() * t.Rand().Float64() })
		f.hall.OnTick(func(t *tick) {
			if t.State.Value += t.Now().UnixMilli() % 7; t.Number() == slipAt {
				t.State.Value++
			}
		})
		return f.game
	}
	dir := t.TempDir()
	waystonetest.Run(t, gameWith(0), func(_ *testing.T, w *waystonetest.World) {
		w.SetNetwork(0.2, 40*time.Millisecond)
		w.Join("ada").Hold(wrapperspb.Double(1), 5*time.Second)
	}, waystonetest.RecordTo(dir))

	file := filepath.Join(dir, "hall.1.1.replay")
	if ticks, err := waystonetest.Replay(gameWith(0), file); err != nil || ticks < 100 {
		t.Errorf("the same game replayed %d ticks, then %v", ticks, err)
	}
	if ticks, err := waystonetest.Replay(gameWith(42), file); ticks != 41 || err == nil || !strings.Contains(err.Error(), "tick 42 ") {
		t.Errorf("the changed game replayed %d ticks, then %v", ticks, err)
	}
	if err := os.WriteFile(file, []byte("something else"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := waystonetest.Replay(gameWith(0), file); err == nil || !strings.Contains(err.Error(), "not a recording") {
		t.Errorf("another kind of file gave %v", err)
	}
}
