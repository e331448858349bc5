// Package cli owns what every Waystone program does alike: flags and their environment variables,
// logging, signals, exit codes, and the settings of an HTTP server.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/hashicorp/go-hclog"
)

// Flags is a flag.FlagSet on which each flag can also be set by a variable, such as
// WAYSTONE_LOG_LEVEL for --log-level. The command line wins, and an empty variable counts as unset.
// Flags may come before or after positional arguments, up to a "--".
//
// Every set has --help, --version, --log-level and --log-format. Help goes to Output, which is
// standard output unless it is changed.
type Flags struct {
	*flag.FlagSet

	usage     string
	logLevel  choice
	logFormat choice
	logger    hclog.Logger
}

// NewFlags returns the flags of a program or a subcommand. The usage text opens its help.
func NewFlags(program, usage string) *Flags {
	f := &Flags{
		FlagSet:   flag.NewFlagSet(program, flag.ContinueOnError),
		usage:     usage,
		logLevel:  choice{value: "info", allowed: []string{"trace", "debug", "info", "warn", "error", "off"}},
		logFormat: choice{value: "text", allowed: []string{"text", "json"}},
	}
	f.SetOutput(os.Stdout)
	f.Usage = f.printHelp
	f.Var(&f.logLevel, "log-level", "the least `LEVEL` that is logged: "+f.logLevel.list())
	f.Var(&f.logFormat, "log-format", "the `FORMAT` of logs: "+f.logFormat.list())
	return f
}

// Parse reads args, which exclude the program's name, and then the environment. After printing the
// help or the version it returns flag.ErrHelp, which Main takes as success.
func (f *Flags) Parse(args []string) error {
	positional := []string{"--"}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--":
			positional, args = append(positional, args...), nil
		case !isFlag(arg):
			positional = append(positional, arg)
		default:
			var err error
			if args, err = f.parseFlag(arg, args); err != nil {
				return err
			}
		}
	}
	if err := f.parseEnvironment(); err != nil {
		return err
	}
	return f.FlagSet.Parse(positional) // This only records them, for Args.
}

// IsSet reports whether a flag was given, on the command line or in the environment.
func (f *Flags) IsSet(name string) bool {
	found := false
	f.Visit(func(set *flag.Flag) { found = found || set.Name == name })
	return found
}

// Logger returns the logger that the parsed flags ask for. It writes to standard error.
func (f *Flags) Logger() hclog.Logger {
	if f.logger == nil {
		f.logger = f.newLogger(os.Stderr)
	}
	return f.logger
}

func (f *Flags) newLogger(out io.Writer) hclog.Logger {
	return hclog.New(&hclog.LoggerOptions{
		Name:       f.Name(),
		Level:      hclog.LevelFromString(f.logLevel.value),
		JSONFormat: f.logFormat.value == "json",
		Output:     out,
	})
}

// parseFlag handles one flag, and returns what is left of the arguments after it.
func (f *Flags) parseFlag(arg string, rest []string) ([]string, error) {
	name, value, hasValue := strings.Cut(strings.TrimPrefix(arg[1:], "-"), "=")
	known := f.Lookup(name)
	switch {
	case known == nil && (name == "help" || name == "h"):
		f.Usage()
		return nil, flag.ErrHelp
	case known == nil && name == "version":
		fmt.Fprintln(f.Output(), f.Name(), Version())
		return nil, flag.ErrHelp
	case known == nil:
		return nil, Usagef("unknown flag %q: see `%s --help`", "--"+name, f.Name())
	case hasValue:
	case isSwitch(known) && (len(rest) == 0 || !isTruthValue(rest[0])):
		value = "true"
	case len(rest) == 0 || strings.HasPrefix(rest[0], "--"):
		return nil, Usagef("--%s needs a value: see `%s --help`", name, f.Name())
	default:
		value, rest = rest[0], rest[1:]
	}
	return rest, f.set(known, value, "--"+name)
}

func (f *Flags) parseEnvironment() error {
	var first error
	f.VisitAll(func(known *flag.Flag) {
		variable := "WAYSTONE_" + strings.ToUpper(strings.ReplaceAll(known.Name, "-", "_"))
		// Values that come from a file, such as a Kubernetes secret, often end in a line break.
		if value := strings.TrimSpace(os.Getenv(variable)); value != "" && first == nil && !f.IsSet(known.Name) {
			first = f.set(known, value, variable)
		}
	})
	return first
}

func (f *Flags) set(known *flag.Flag, value, source string) error {
	if err := f.Set(known.Name, value); err != nil {
		return Usagef("%s cannot be %q: %w", source, value, explain(known, err))
	}
	return nil
}

// explain replaces the flag package's bare "parse error" with what to type.
func explain(known *flag.Flag, err error) error {
	if err.Error() != "parse error" {
		return err
	}
	// With no usage text to take a name from, this gives the name of the type.
	switch kind, _ := flag.UnquoteUsage(&flag.Flag{Value: known.Value}); kind {
	case "":
		return errors.New("use true or false")
	case "duration":
		return errors.New("use a number with a unit, such as 250ms or 20s")
	case "float":
		return errors.New("use a number, such as 0.2")
	default:
		return errors.New("use a whole number")
	}
}

// isFlag is false for a lone dash and for a negative number.
func isFlag(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && (arg[1] < '0' || arg[1] > '9')
}

func isSwitch(known *flag.Flag) bool {
	b, ok := known.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

// isTruthValue spots the value in "--guests false", which must never turn guests on.
func isTruthValue(arg string) bool {
	switch strings.ToLower(arg) {
	case "true", "false", "1", "0", "yes", "no", "on", "off":
		return true
	}
	return false
}
