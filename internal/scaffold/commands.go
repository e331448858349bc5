package scaffold

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/waystone-engine/waystone/internal/cli"
)

// NewCommand declares the flags of `waystone new DIR`, and returns what runs once they are parsed.
func NewCommand(flags *cli.Flags) func(ctx context.Context, out io.Writer, args []string) error {
	var o Options
	flags.StringVar(&o.Name, "name", "", "the game's `NAME` (default the folder's)")
	flags.StringVar(&o.Module, "module", "", "the `PATH` of its Go module (default the name)")
	flags.StringVar(&o.Source, "source", "", "the Waystone to build against: a `FOLDER` or a version (default the one that this program came from)")
	return func(ctx context.Context, out io.Writer, args []string) error {
		o.Dir = args[0]
		source, err := New(ctx, o)
		if err == nil {
			_, err = io.WriteString(out, nextSteps(o.Dir, source))
		}
		return err
	}
}

func nextSteps(dir string, source Source) string {
	against, enter := "Waystone "+source.Version, ""
	if source.Version == "" {
		against = "the Waystone in " + source.Dir
	}
	if filepath.Clean(dir) != "." {
		if strings.ContainsAny(dir, " \t\"$`&;|<>()*?!#") {
			dir = "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
		}
		enter = "  cd " + dir + "\n"
	}
	return fmt.Sprintf("Wrote a game that builds against %s. To play it:\n\n%s  go run ./cmd/shard\n\nThe tutorial goes on from there: %s\n",
		against, enter, filepath.Join(source.Dir, "docs", "tutorial.md"))
}

// GenerateCommand is NewCommand for `waystone generate [DIR]`.
func GenerateCommand(*cli.Flags) func(ctx context.Context, out io.Writer, args []string) error {
	return func(ctx context.Context, _ io.Writer, args []string) error {
		return Generate(ctx, append(args, ".")[0])
	}
}
