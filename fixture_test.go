package waystone_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/waystonetest"
	"github.com/waystone-engine/waystone/world"
)

// The games of these tests are made of well-known protobuf types.
type (
	number  = wrapperspb.Int64Value
	text    = wrapperspb.StringValue
	blob    = wrapperspb.BytesValue
	decimal = wrapperspb.DoubleValue
	empty   = emptypb.Empty

	tick      = world.Tick[*number]
	character = waystone.Character[*number]
	bank      = waystone.Actor[*number]
)

// fixture is a game with the scene "hall" and the kind "bank", and no handlers.
type fixture struct {
	game  *waystone.Game[*number]
	hall  *waystone.Scene[*number, *number]
	banks *waystone.Kind[*number]

	mu    sync.Mutex
	notes []string
}

func newFixture() *fixture {
	f := &fixture{game: waystone.NewGame[*number](waystone.GameConfig{Name: "fixture"})}
	f.hall = waystone.AddScene[*number](f.game, waystone.SceneConfig{Name: "hall", TickRate: 20, ViewRadius: 50})
	f.banks = waystone.AddKind[*number](f.game, waystone.KindConfig{Name: "bank"})
	return f
}

// note lets a handler tell the test that it ran.
func (f *fixture) note(words ...string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.notes = append(f.notes, strings.Join(words, " "))
	return nil
}

func (f *fixture) wantNotes(t *testing.T, want ...string) {
	t.Helper()
	f.mu.Lock()
	defer f.mu.Unlock()
	if !slices.Equal(f.notes, want) {
		t.Fatalf("the handlers noted %q, want %q", f.notes, want)
	}
}

func do(t *testing.T, p *waystonetest.Player, command proto.Message) proto.Message {
	t.Helper()
	reply, err := p.Do(command)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func wantRefusal(t *testing.T, err error, code client.RefusalCode, reason string) {
	t.Helper()
	if refusal, ok := errors.AsType[*client.Refusal](err); !ok || refusal.Code != code || !strings.Contains(refusal.Reason, reason) {
		t.Fatalf("got %v, want the refusal %v with %q", err, code, reason)
	}
}

func sheetOf(p *waystonetest.Player) int64 { return waystonetest.Sheet[*number](p).GetValue() }

func saved(w *waystonetest.World, actor world.Address) int64 {
	var state number
	w.Saved(actor, &state)
	return state.GetValue()
}
