package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"
	"testing"
)

// parsed returns a typical program's settings on one line, and what it printed.
func parsed(args ...string) (settings, printed string, err error) {
	var out strings.Builder
	f := NewFlags("game", "Usage: game [flags]")
	f.SetOutput(&out)
	url := f.String("nats-url", "local", "join the cluster at this `URL`")
	count := f.Int("count", 1, "how many")
	guests := f.Bool("guests", false, "let guests in")
	f.Duration("duration", 0, "how long")
	f.Float64("loss", 0, "how lossy")
	err = f.Parse(args)
	return fmt.Sprint(*url, " ", *count, *guests, f.IsSet("guests"), f.Args()), out.String(), err
}

func TestFlagsAndArgumentsMixInAnyOrder(t *testing.T) {
	for line, want := range map[string]string{
		"":                                "local 1 false false []",
		"a --count 3 b -nats-url=x=y":     "x=y 3 false false [a b]",
		"--guests a":                      "local 1 true true [a]",
		"--guests false a":                "local 1 false true [a]",
		"--count -2 -5 - -- --guests --":  "local -2 false false [-5 - --guests --]",
		"--log-level DEBUG --guests=true": "local 1 true true []",
	} {
		if got, _, err := parsed(strings.Fields(line)...); err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
		}
	}
}

func TestEnvironmentFillsInWhatTheCommandLineLeavesOut(t *testing.T) {
	t.Setenv("WAYSTONE_NATS_URL", "far\n")
	t.Setenv("WAYSTONE_COUNT", "not even a number")
	t.Setenv("WAYSTONE_GUESTS", "false")
	t.Setenv("WAYSTONE_DURATION", "")
	t.Setenv("WAYSTONE_VERSION", "1.2")
	if got, printed, err := parsed("--count=7"); err != nil || got != "far 7 false true []" || printed != "" {
		t.Errorf("got %q, %q, %v", got, printed, err)
	}
	if _, _, err := parsed(); err == nil || !strings.Contains(err.Error(), "WAYSTONE_COUNT") {
		t.Errorf("a bad variable gave %v", err)
	}
}

func TestBadFlagIsAUsageErrorThatSaysWhatToType(t *testing.T) {
	for line, want := range map[string]string{
		"--nats=hunter2":      "unknown flag \"--nats\": see `game --help`",
		"--count":             "--count needs a value: see `game --help`",
		"--nats-url --guests": "--nats-url needs a value: see `game --help`",
		"--count 1.5":         `--count cannot be "1.5": use a whole number`,
		"--loss 20%":          `--loss cannot be "20%": use a number, such as 0.2`,
		"--duration 20":       `--duration cannot be "20": use a number with a unit, such as 250ms or 20s`,
		"--guests no":         `--guests cannot be "no": use true or false`,
		"--log-format xml":    `--log-format cannot be "xml": use text or json`,
	} {
		_, printed, err := parsed(strings.Fields(line)...)
		if err == nil || err.Error() != want || printed != "" || report(io.Discard, "game", err) != exitUsage {
			t.Errorf("%q: got %v, and printed %q; want %q", line, err, printed, want)
		}
	}
}

func TestHelpShowsDefaultsAndNeverValues(t *testing.T) {
	t.Setenv("WAYSTONE_NATS_URL", "hunter2")
	for _, args := range [][]string{{"-h"}, {"--nats-url", "hunter2", "--help"}} {
		_, help, err := parsed(args...)
		if !errors.Is(err, flag.ErrHelp) || strings.Contains(help, "hunter2") {
			t.Errorf("%v: got %v and\n%s", args, err, help)
		}
		for _, want := range []string{"Usage: game", "--nats-url URL\n", "(default local)", "--guests\n", "--version", "WAYSTONE_"} {
			if !strings.Contains(help, want) {
				t.Errorf("the help lacks %q:\n%s", want, help)
			}
		}
	}
}

func TestVersionIsPrintedAfterTheProgramsName(t *testing.T) {
	if _, printed, err := parsed("--version"); !errors.Is(err, flag.ErrHelp) || printed != "game "+Version()+"\n" {
		t.Errorf("got %q, %v", printed, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a --count 3 --guests false -- -x")
	f.Add("- --= -=")
	f.Fuzz(func(t *testing.T, line string) {
		_, _, err := parsed(strings.Split(line, " ")...)
		var out strings.Builder
		if status := report(&out, "game", err); status == exitFailure || strings.Count(out.String(), "\n") > 1 {
			t.Errorf("status %d, with %q", status, out.String())
		}
	})
}
