package waystone

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/server"
)

// Main is the whole of a game's server program. It reads the flags, runs a node until SIGTERM or
// SIGINT has drained it, and exits.
func Main[C proto.Message](game *Game[C]) {
	cli.Main(func(ctx context.Context, args []string) error { return Run(ctx, game, args) })
}

// Run is Main for a program that has more to do. It takes the flags as args, drains the node when
// ctx ends, and returns nil if all was saved. After --help or --version it returns [flag.ErrHelp].
func Run[C proto.Message](ctx context.Context, game *Game[C], args []string) error {
	declared, err := game.declaration().Finish()
	if err != nil {
		return err
	}
	return server.Run(ctx, declared, args)
}
