// Package tool owns the waystone program: its table of commands, and how their answers are shown.
package tool

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/scaffold"
)

// command is one of the program's commands.
type command struct {
	name string
	// operands names the arguments, with brackets round those that may be left out.
	operands string
	summary  string
	// declare adds the command's own flags, and returns what runs once they are parsed.
	declare func(flags *cli.Flags) action
}

// action gets as many arguments as its command's operands allow.
type action func(ctx context.Context, out io.Writer, args []string) error

func commands() []command {
	return []command{
		{"keygen", "", "Print a new key for a cluster", keygen},
		{"new", "DIR", "Write a small game in a module of its own", newGame},
		{"generate", "[DIR]", "Compile the .proto files of a folder to Go", generate},
		{"top", "", "Watch a cluster's nodes, shards, workers and events", top},
		{"nodes", "", "List the nodes", nodes},
		{"shards", "", "List the running shards", shards},
		{"drain", "NODE", "Move a node's shards and players away, and stop it", drain},
		{"move", "SHARD NODE", "Move a shard, such as arena/3, to a node", move},
		{"locate", "CHARACTER", "Say in which shard and on which nodes a character is", locate},
		{"inspect", "CHARACTER", "Show a character's place, waypoints and sheet", inspect},
		{"kick", "CHARACTER", "End a character's login", kick},
		{"delete", "CHARACTER", "Delete a character's data for good", deleteCharacter},
		{"post", "TO TYPE [JSON]", "Post a message of the game to an actor, exactly once", post},
		{"parked", "", "List the posts that were refused, or kept panicking", parked},
		{"retry", "SENDER NUMBER", "Deliver a parked post again", retry},
		{"log-level", "[LEVEL] [NODE]", "Show or change the log level of all nodes, or of one", logLevel},
	}
}

func keygen(*cli.Flags) action {
	return func(_ context.Context, out io.Writer, _ []string) error {
		_, err := fmt.Fprintln(out, keys.Generate())
		return err
	}
}

func newGame(flags *cli.Flags) action { return scaffold.NewCommand(flags) }

func generate(flags *cli.Flags) action { return scaffold.GenerateCommand(flags) }

// Run runs the command that the arguments name.
func Run(ctx context.Context, args []string) error { return RunTo(ctx, os.Stdout, args) }

// RunTo is Run with another standard output.
func RunTo(ctx context.Context, out io.Writer, args []string) error {
	name, args := splitCommand(args)
	if name == "help" {
		name, _ = splitCommand(args)
		args = []string{"--help"}
	}
	if name == "" {
		return overview(out, args)
	}
	all := commands()
	at := slices.IndexFunc(all, func(c command) bool { return c.name == name })
	if at < 0 {
		return cli.Usagef("there is no command %.80q: see `waystone --help`", name)
	}
	return all[at].run(ctx, out, args)
}

func (c command) synopsis() string { return strings.TrimSpace(c.name + " " + c.operands) }

func (c command) run(ctx context.Context, out io.Writer, args []string) error {
	flags := cli.NewFlags("waystone "+c.name, fmt.Sprintf("Usage: waystone %s [flags]\n\n%s.", c.synopsis(), c.summary))
	flags.SetOutput(out)
	act := c.declare(flags)
	if err := flags.Parse(args); err != nil {
		return err
	}
	most := len(strings.Fields(c.operands))
	if given := flags.NArg(); given > most || given < most-strings.Count(c.operands, "[") {
		return cli.Usagef("wrong number of arguments (%d): use `waystone %s`", given, c.synopsis())
	}
	return act(ctx, out, flags.Args())
}

// splitCommand takes the command's name out of the arguments. Flags may come before it.
func splitCommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args); i++ {
		flag := strings.TrimLeft(args[i], "-")
		switch {
		case flag == args[i]:
			return args[i], slices.Concat(args[:i], args[i+1:])
		case !strings.Contains(flag, "=") && !slices.Contains([]string{"h", "help", "version", "json", "yes", "once"}, flag):
			i++ // The flag's value.
		}
	}
	return "", args
}

// overview answers a call with no command.
func overview(out io.Writer, args []string) error {
	if slices.Contains(args, "--version") {
		_, err := fmt.Fprintln(out, "waystone", cli.Version())
		return err
	}
	var help strings.Builder
	help.WriteString("Usage: waystone COMMAND [arguments] [flags]\n\nCommands:\n")
	for _, c := range commands() {
		fmt.Fprintf(&help, "  %-25s %s\n", c.synopsis(), c.summary)
	}
	help.WriteString("\n`waystone COMMAND --help` lists a command's flags, and `waystone --version` prints the version.\n")
	if _, err := io.WriteString(out, help.String()); err != nil || slices.Contains(args, "--help") || slices.Contains(args, "-h") {
		return err
	}
	return cli.Usagef("no command was given")
}
