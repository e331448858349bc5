//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/internal/bus/natstest"
	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

func TestAProgramThatCannotStartSaysWhyInOneLine(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	c, dir := proctest.Embedded(t), t.TempDir()
	nobody, plainNATS := porttest.Address(t, "127.0.0.1"), natstest.New(t)
	plainNATS.Options.JetStream = false
	plainNATS.Start()
	otherKey, notAFolder, damaged := filepath.Join(dir, "key"), filepath.Join(dir, "file"), t.TempDir()
	check(t, os.WriteFile(otherKey, []byte(keys.Generate()), 0o600))
	check(t, os.WriteFile(notAFolder, []byte("text"), 0o600))
	check(t, os.WriteFile(filepath.Join(damaged, "world.db"), bytes.Repeat([]byte("not a database "), 100), 0o600))
	flagOf := func(name string) string { return c.Nodes[0].Command[slices.Index(c.Nodes[0].Command, name)+1] }

	shard := func(flags ...string) []string {
		return proctest.NewNode(t, "second", "127.0.0.1", append([]string{"--data", t.TempDir(), "--nats-listen", "127.0.0.1:0"}, flags...)...).Command
	}
	worker := func(flags ...string) []string {
		return append([]string{proctest.Program(t, "persist-worker"), "--admin", "127.0.0.1:0", "--nats", c.NATS}, flags...)
	}
	for cause, command := range map[string][]string{
		"--no-such-flag":                 shard("--no-such-flag"),
		`"two words"`:                    shard("--node", "two words"),
		"--udp":                          shard("--udp", flagOf("--udp")),
		"--http":                         shard("--http", flagOf("--http")),
		"address already in use":         shard("--nats-listen", flagOf("--nats-listen")),
		"another node is using the data": shard("--data", flagOf("--data")),
		"not a directory":                shard("--data", notAFolder),
		"not a database":                 shard("--data", damaged),
		"--nats needs --key-file":        shard("--nats", c.NATS),
		"NATS at " + nobody:              shard("--nats", "nats://node:"+secret+"@"+nobody, "--key-file", otherKey),
		"has no JetStream":               shard("--nats", plainNATS.Host(), "--key-file", otherKey),
		"has another key":                shard("--nats", c.NATS, "--key-file", otherKey),
		`already has the name "first"`:   shard("--nats", c.NATS, "--key-file", c.KeyFile, "--node", "first"),
		"postgres://USER:PASSWORD@HOST":  worker(),
		"connection refused":             worker("--store", "postgres://game:"+secret+"@"+nobody+"/game"),
		notAFolder:                       worker("--store", "sqlite:"+filepath.Join(notAFolder, "world.db")),
		"unreachable":                    {proctest.Program(t, "bots"), "--url", "http://" + nobody, "--json"},
		"there is no command":            {proctest.Program(t, "waystone"), "frobnicate"},
	} {
		p := proctest.New(t, cause, command...).Launch()
		err, said := p.Wait(), p.Log()
		if err == nil || strings.Count(said, "\n") != 1 || !strings.Contains(said, cause) || strings.Contains(said, secret) {
			t.Errorf("want a failure and one line with %q, got %v and:\n%s", cause, err, said)
		}
	}
}

func TestHelpMatchesTheManualAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2"
	commands := [][]string{{"shard"}, {"persist-worker"}, {"bots"}}
	manual := read(t, "docs", "admin.md") + read(t, "docs", "flags.md")
	for _, line := range regexp.MustCompile(`(?m)^  ([a-z-]+) `).FindAllStringSubmatch(run(t, "", proctest.Program(t, "waystone"), "--help"), -1) {
		commands = append(commands, []string{"waystone", line[1]})
		contains(t, manual, "`waystone "+line[1])
	}
	flags := map[string]bool{}
	for _, command := range commands {
		path := proctest.Program(t, command[0])
		p := proctest.New(t, command[0], slices.Concat([]string{path}, command[1:], []string{"--help"})...)
		p.Env = []string{"WAYSTONE_NATS=nats://node:" + secret + "@127.0.0.1", "WAYSTONE_STORE=postgres://game:" + secret + "@127.0.0.1/game"}
		check(t, p.Launch().Wait())
		if strings.Contains(p.Output()+p.Log(), secret) {
			t.Errorf("%v shows a password", command)
		}
		for _, found := range regexp.MustCompile(`(?m)^ +(--[a-z-]+)`).FindAllStringSubmatch(p.Output(), -1) {
			flags[found[1]] = true
		}
		contains(t, run(t, "", path, "--version"), command[0])
	}
	documented := map[string]bool{}
	for _, found := range regexp.MustCompile("(?m)^\\| `(--[a-z-]+)").FindAllStringSubmatch(read(t, "docs", "flags.md"), -1) {
		documented[found[1]] = true
	}
	if have, want := slices.Sorted(maps.Keys(documented)), slices.Sorted(maps.Keys(flags)); !slices.Equal(have, want) {
		t.Errorf("docs/flags.md lists\n%v\nand the programs have\n%v", have, want)
	}
}

func TestANodeSaysWhatToDoNextAndLogsJSONIfAsked(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t, "--log-format", "json")
	n := c.Nodes[0]
	join(t, "ada", n.URL)
	n.Stop()
	contains(t, n.Output(), "Play         "+n.URL, "Watch        "+n.Admin, "./cmd/bots")
	for line := range strings.Lines(n.Log()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, `"@level":"warn"`) || strings.Contains(line, `"@level":"error"`) {
			t.Errorf("a plain run logs %s", line)
		}
	}
}
