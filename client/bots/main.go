package bots

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/cli"
)

// Main is the whole of a game's bots program: it runs the scenario that the flags name, or else the
// first, prints the report and exits. SIGINT ends the run early, with a report. The status is not
// zero if a bot could not join.
func Main(scenarios ...Scenario) {
	cli.Main(func(ctx context.Context, args []string) error {
		return program{scenarios: scenarios, out: os.Stdout}.run(ctx, args)
	})
}

type program struct {
	scenarios []Scenario
	out       io.Writer
	network   client.Network
}

// request is what the flags ask for.
type request struct {
	config   Config
	scenario Scenario
	journal  string
	json     bool
}

func (p program) run(ctx context.Context, args []string) (err error) {
	r, err := p.parse(args)
	if err != nil {
		return err
	}
	if r.journal != "" {
		file, openErr := os.Create(r.journal)
		if openErr != nil {
			return fmt.Errorf("--journal: %w", openErr)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		r.config.Journal = file
	}
	if !r.json {
		r.config.Progress = p.out
	}

	report, err := Run(ctx, r.config, r.scenario)
	switch {
	case errors.Is(err, context.Canceled):
		return errors.New("stopped before all bots had joined")
	case err != nil:
		return err
	case r.json:
		return json.NewEncoder(p.out).Encode(report)
	}
	_, err = fmt.Fprintf(p.out, "\n%s\n", report)
	return err
}

func (p program) parse(args []string) (request, error) {
	if len(p.scenarios) == 0 {
		return request{}, errors.New("the program has no scenarios: pass some to bots.Main")
	}
	names := make([]string, len(p.scenarios))
	var usage strings.Builder
	usage.WriteString("Plays a game with scripted clients, and reports what they saw.\n\nScenarios:")
	for i, scenario := range p.scenarios {
		names[i] = scenario.Name
		fmt.Fprintf(&usage, "\n  %-10s %s", scenario.Name, scenario.Summary)
	}

	r := request{config: Config{Network: p.network}}
	flags := cli.NewFlags("bots", usage.String())
	flags.SetOutput(p.out)
	urls := flags.String("url", "http://127.0.0.1:7780", "nodes' HTTP addresses, as `URL[,URL...]`; bots are spread over them")
	name := flags.String("scenario", names[0], "the `NAME` of the scenario to play")
	transport := flags.String("transport", "udp", "the `KIND` of link: udp or websocket")
	flags.IntVar(&r.config.Count, "count", 10, "play with `N` bots")
	flags.DurationVar(&r.config.Duration, "duration", 20*time.Second, "how long to play once all have joined; 0 is until stopped")
	flags.Float64Var(&r.config.Loss, "loss", 0, "the `FRACTION` of packets to drop each way, such as 0.2")
	flags.DurationVar(&r.config.Latency, "latency", 0, "the delay to add each way, such as 50ms")
	flags.StringVar(&r.config.Prefix, "prefix", defaultPrefix, "the `TEXT` before each bot's number; two runs at once need different ones")
	flags.Uint64Var(&r.config.Seed, "seed", 1, "the `NUMBER` that chooses the bots' random decisions")
	flags.StringVar(&r.journal, "journal", "", "write a JSON line to `FILE` for each spawn and each saved waypoint")
	flags.BoolVar(&r.json, "json", false, "print only the report, as one JSON object")
	if err := flags.Parse(args); err != nil {
		return r, err
	}
	if flags.NArg() > 0 {
		return r, cli.Usagef("unexpected argument %q: name a scenario with --scenario", flags.Arg(0))
	}

	chosen := slices.Index(names, *name)
	if chosen < 0 {
		return r, cli.Usagef("unknown scenario %q: use one of %s", *name, strings.Join(names, ", "))
	}
	r.scenario = p.scenarios[chosen]
	r.config.URLs = strings.FieldsFunc(*urls, func(c rune) bool { return c == ',' || c == ' ' })
	switch strings.ToLower(*transport) {
	case "udp":
	case "websocket":
		r.config.Transport = client.WebSocket
	default:
		return r, cli.Usagef("unknown transport %q: use udp or websocket", *transport)
	}
	if err := r.config.check(r.scenario); err != nil {
		return r, cli.Usagef("%w", err)
	}
	return r, nil
}
