package bots

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
	"github.com/waystone-engine/waystone/messages"
)

func withServer(t *testing.T, story func(*testing.T, *scripted.Server, Config)) {
	synctest.Test(t, func(t *testing.T) {
		server := scripted.Start(2)
		defer server.Close()
		story(t, server, Config{URLs: server.URLs(), Network: server, Count: 4, Duration: 10 * time.Second})
	})
}

func playing(brain Brain) Scenario {
	return Scenario{Name: "walk", Summary: "walks", New: func(*Bot) Brain { return brain }}
}

func walk(b *Bot) { _, _ = b.Client.Input(wrapperspb.Double(5)) }

func mustRun(t *testing.T, config Config, scenario Scenario) Report {
	t.Helper()
	report, err := Run(t.Context(), config, scenario)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestDurationStartsWhenAllHaveJoined(t *testing.T) {
	withServer(t, func(t *testing.T, server *scripted.Server, config Config) {
		report := mustRun(t, config, playing(Brain{Tick: walk, Join: func(_ context.Context, b *Bot) error {
			if b.Index == 3 { // A gap before the duration is not measured.
				server.Do(func() { server.Paused = true })
				time.Sleep(5 * time.Second)
				server.Do(func() { server.Paused = false })
			}
			return nil
		}}))
		if report.Connected != 4 || report.Seconds != 10 || math.Abs(report.SnapshotsPerSecond-30) > 0.11 || report.LongestGapMS > 34 {
			t.Errorf("got %+v", report)
		}
		server.Do(func() {
			for i := range 4 {
				p := server.Players[config.nameOf(i)]
				if p.Inputs != 300 || !p.LoggedOut || p.Link.Node != server.Nodes[i%2] {
					t.Errorf("%s sent %d inputs to %s, and logged out: %v", p.Name, p.Inputs, p.Link.Node.Name, p.LoggedOut)
				}
			}
		})
	})
}

func TestEveryOutcomeIsCountedEvenAtTheEnd(t *testing.T) {
	withServer(t, func(t *testing.T, server *scripted.Server, config Config) {
		server.Do(func() {
			server.Handle = func(p *scripted.Player, command *messages.Command) *messages.Result {
				if command.GetId() == 4 {
					return nil
				}
				p.Tell(wrapperspb.Bool(true))
				return &messages.Result{Outcome: messages.Outcome(command.GetId() % 4)}
			}
		})
		events, acted := 0, map[int]bool{}
		report := mustRun(t, config, playing(Brain{
			OnEvent: func(*Bot, proto.Message) { events++ },
			Tick: func(b *Bot) {
				if b.Remaining > 40*time.Millisecond || acted[b.Index] {
					return
				}
				acted[b.Index] = true
				b.Claim(b.Client.Latest(), wrapperspb.Bool(true), func(proto.Message, error) {
					b.Hit()
					b.Command(wrapperspb.Bool(true), nil)
				})
				b.Command(wrapperspb.Bool(true), nil)
				b.CommandTo("market/main", wrapperspb.Bool(true), nil)
				b.Command(wrapperspb.Bool(true), nil)
			},
		}))
		got := [...]int{report.CommandsDone, report.CommandsRefused, report.CommandsUnknown, report.Claims, report.Hits, events}
		if want := [...]int{8, 4, 8, 4, 4, 16}; got != want {
			t.Errorf("done, refused, unknown, claims, hits and events are %v, want %v", got, want)
		}
	})
}

func TestResumesDisconnectsAndAnOpenGapAreReported(t *testing.T) {
	withServer(t, func(t *testing.T, server *scripted.Server, config Config) {
		time.AfterFunc(2*time.Second, server.Nodes[1].Kill)
		time.AfterFunc(5*time.Second, func() {
			server.Do(func() { server.Players["bot-0"].Link.End(messages.CloseCode_CLOSE_CODE_KICKED, "") })
		})
		report := mustRun(t, config, playing(Brain{Tick: walk}))
		if report.Connected != 3 || report.Disconnects != 1 || report.Resumes != 2 || math.Abs(report.LongestGapMS-5000) > 200 {
			t.Errorf("got %+v", report)
		}
	})
}

func TestFailedJoinFailsTheRun(t *testing.T) {
	withServer(t, func(t *testing.T, _ *scripted.Server, config Config) {
		full := errors.New("the arena is full")
		_, err := Run(t.Context(), config, playing(Brain{Join: func(ctx context.Context, b *Bot) error {
			if b.Index == 2 {
				return full
			}
			<-ctx.Done()
			return ctx.Err()
		}}))
		if !errors.Is(err, full) || !strings.Contains(err.Error(), "bot-2") {
			t.Errorf("got %v", err)
		}
	})
}

func TestJSONAndJournalHaveThePromisedForm(t *testing.T) {
	withServer(t, func(t *testing.T, server *scripted.Server, config Config) {
		var out bytes.Buffer
		path := filepath.Join(t.TempDir(), "journal")
		time.AfterFunc(time.Second, func() {
			server.Do(func() {
				server.Players["x0"].Pages(&messages.WaypointPage{Scene: "wilds", Index: 1, Unlocked: 1, Saved: 1})
			})
		})
		time.AfterFunc(2*time.Second, func() {
			const want = `{"character":"x0","event":"spawned","gold":100,"waypoints":{"wilds":[0,63]}}
{"event":"saved","character":"x0","scene":"wilds","waypoint":64}
`
			if got, err := os.ReadFile(path); string(got) != want {
				t.Errorf("during the run the journal is %q (%v)", got, err)
			}
		})
		scenario := playing(Brain{Spawned: func(spawn client.Spawn) map[string]any {
			var gold wrapperspb.Int64Value
			_ = spawn.Sheet(&gold)
			return map[string]any{"gold": gold.GetValue()}
		}})
		args := []string{"--url", strings.Join(config.URLs, ","), "--count", "1", "--duration", "3s", "--prefix", "x", "--json", "--journal", path}
		if err := (program{[]Scenario{scenario}, &out, server}).run(t.Context(), args); err != nil {
			t.Fatal(err)
		}

		var report map[string]float64
		if err := json.Unmarshal(out.Bytes(), &report); err != nil || report["waypoints_saved"] != 1 {
			t.Fatalf("printed %q (%v)", &out, err)
		}
		for name := range strings.FieldsSeq(`bots connected disconnects resumes snapshots_per_second longest_gap_ms
			down_bytes_per_second commands_done commands_refused commands_unknown claims hits`) {
			if _, ok := report[name]; !ok {
				t.Errorf("the report has no %s", name)
			}
		}
	})
}

func TestInterruptEndsEarlyWithProgressAndASummary(t *testing.T) {
	withServer(t, func(t *testing.T, server *scripted.Server, config Config) {
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(3500*time.Millisecond, interrupt)
		var out bytes.Buffer
		if err := (program{[]Scenario{playing(Brain{})}, &out, server}).run(ctx, []string{"--url", config.URLs[0]}); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"3s  10/10 connected", "snapshots/s  0 waypoints saved", "10 of 10 connected after 3."} {
			if !strings.Contains(out.String(), want) {
				t.Errorf("no %q in:\n%s", want, &out)
			}
		}
	})
}

func TestEachMistakeIsOneClearLine(t *testing.T) {
	for args, want := range map[string]string{
		"--scenario fly":             `unknown scenario "fly": use one of walk`,
		"walk":                       "--scenario",
		"--transport tcp":            "use udp or websocket",
		"--count 0":                  "0 bots is out of range",
		"--duration -1s":             "-1s is negative",
		"--loss 20":                  "loss of 20 is out of range",
		"--url ,":                    "no URL",
		"--url http://10.0.0.9:7780": "bot-0 could not join: the server is unreachable at http://10.0.0.9:7780",
		"--journal .":                "--journal",
	} {
		withServer(t, func(t *testing.T, server *scripted.Server, _ Config) {
			var out bytes.Buffer
			err := program{[]Scenario{playing(Brain{})}, &out, server}.run(t.Context(), strings.Fields(args))
			if err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
				t.Errorf("%s: printed %q and got %v, want only %q", args, &out, err, want)
			}
		})
	}
}
