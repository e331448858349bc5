package waystone

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/internal/login"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
	"github.com/waystone-engine/waystone/world"
)

// GameConfig describes a game. Only Name is required.
type GameConfig struct {
	// Name is the same on all nodes of a cluster: up to 32 ASCII letters, digits, - and _.
	Name string
	// Version is that of the sheet's schema. See [Game.OnUpgrade].
	Version uint32
	// Rewind prices each connection's claims. The default is [rewind.DefaultPolicy].
	Rewind rewind.Policy
	// CommandsPerSecond is how many commands and claims a client may keep up. The default is 60.
	CommandsPerSecond float64
	// Page holds files to serve on the players' HTTP port, such as a browser client.
	Page fs.FS
	// Bots are the scenarios that the console of an embedded node offers.
	Bots []bots.Scenario

	// Authenticate turns a login's token into an account, in place of checking it as a JWT. It may
	// block, and is called from many goroutines. The player does not see its error.
	Authenticate func(ctx context.Context, token string) (account string, err error)
	// Admit may refuse a login, as of a banned player, who sees the error's text. A guest's account
	// is "". It may block, and is called from many goroutines.
	Admit func(ctx context.Context, account, character string) error
}

// ErrLoginUnavailable is what Authenticate or Admit wraps when it cannot decide just now. The
// client then tries again, instead of being turned away.
var ErrLoginUnavailable = login.ErrUnavailable

// Game is the declaration of a game whose characters have sheets of type C.
type Game[C proto.Message] script.Declaration

// NewGame starts the declaration of a game whose characters have sheets of type C.
func NewGame[C proto.Message](config GameConfig) *Game[C] {
	game := &script.Game{
		Name: config.Name, Page: config.Page, Bots: config.Bots, Rewind: cmp.Or(config.Rewind, rewind.DefaultPolicy()),
		CommandsPerSecond: config.CommandsPerSecond, Authenticate: config.Authenticate, Admit: config.Admit,
		Scenes: map[string]*script.Scene{}, Actors: map[string]*script.Actors{}, Plain: map[string]any{},
		Cosmetic: map[protoreflect.FullName]bool{},
	}
	d := script.Declare(game)
	game.Characters = &script.Characters{
		Kind: &script.Kind{Label: "the character", State: typeOf[C](), MaxState: script.MaxSheet, Version: config.Version},
		Bind: func(s *script.Script, character script.Character) any {
			return &Character[C]{Context: world.Context(s.Handle()), Sheet: s.State.(C), script: s, character: character}
		},
	}
	d.Check(script.CheckToken("game", config.Name, script.MaxDeclaredName))
	if _, err := rewind.NewBudget(game.Rewind); err != nil {
		d.Check(fmt.Errorf("GameConfig.Rewind: %w", err))
	}
	if rate := config.CommandsPerSecond; !(rate >= 0) || math.IsInf(rate, 0) {
		d.Check(fmt.Errorf("GameConfig.CommandsPerSecond is %v: use a positive number, or 0 for the default", rate))
	}
	groups, err := script.Groups()
	game.Actors[messages.KindGroup] = groups
	d.Check(err)
	return (*Game[C])(d)
}

func (g *Game[C]) declaration() *script.Declaration { return (*script.Declaration)(g) }

func (g *Game[C]) characters() *script.Characters { return g.declaration().Game().Characters }

func (g *Game[C]) handlers(*Character[C]) (*script.Declaration, *script.Kind) {
	return g.declaration(), g.characters().Kind
}

// OnCreate sets up a new character, before its first login. An error refuses the login.
func (g *Game[C]) OnCreate(hook func(*Character[C]) error) {
	setHook(g, "OnCreate", &g.characters().OnCreate, hook)
}

// OnLogin runs when a player logs in, but not when a client only resumes. An error refuses the login.
func (g *Game[C]) OnLogin(hook func(*Character[C]) error) {
	setHook(g, "OnLogin", &g.characters().OnLogin, hook)
}

// OnLogout runs when a player logs out or is displaced, or 20 s after their connection is lost.
func (g *Game[C]) OnLogout(hook func(*Character[C]) error) {
	setHook(g, "OnLogout", &g.characters().OnLogout, hook)
}

// OnUpgrade brings a sheet that was saved under an earlier [GameConfig.Version] one version
// forward. It is called once for each version that the sheet is behind. After an error the
// character does not start, and what is saved stays as it is.
func (g *Game[C]) OnUpgrade(upgrade func(sheet C, from uint32) error) { setUpgrade(g, upgrade) }

// Cosmetic declares that events of type E are only for show. A shard then sends them with a
// snapshot, at most once, which costs far less. They may have 256 bytes.
func Cosmetic[E, C proto.Message](game *Game[C]) {
	game.declaration().Game().Cosmetic[typeOf[E]().Descriptor().FullName()] = true
}
