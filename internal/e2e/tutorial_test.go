//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/internal/proctest"
)

var codeBlock = regexp.MustCompile("(?ms)^```\\w+ (step|file|append|patch)=?(\\S*)\n(.*?)^```$")

// TestTheTutorialWorks follows each code block that is marked as a step, a file, an addition or a patch.
func TestTheTutorialWorks(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	game, path := filepath.Join(outside, "mygame"), "PATH="+filepath.Dir(proctest.Program(t, "waystone"))+":"+os.Getenv("PATH")
	dir := outside
	for _, block := range codeBlock.FindAllStringSubmatch(read(t, "docs", "tutorial.md"), -1) {
		action, file, text := block[1], filepath.Join(game, block[2]), block[3]
		if action == "step" {
			run(t, dir, "env", path, "sh", "-ec", text)
			dir = game
			continue
		}
		old, _ := os.ReadFile(file)
		switch action {
		case "append":
			text = string(old) + text
		case "patch":
			text = patch(t, string(old), text)
		}
		check(t, os.WriteFile(file, []byte(text), 0o600))
	}

	run(t, game, "go", "build", "-buildvcs=false", "-o", "bin/", "./cmd/shard")
	listen := porttest.Address(t, "127.0.0.1")
	n := proctest.NewNode(t, "first", "127.0.0.1", "--nats-listen", listen)
	n.Command[0], n.Dir = filepath.Join(game, "bin", "shard"), game
	n.Start()
	run(t, "", proctest.Program(t, "waystone"), "post", "guild/smiths", "game.Gold", `{"amount": 500}`, "--idempotency-key", "order-1", "--nats", listen)
	browse(t, "internal/e2e/testdata/tutorial.mjs", n.URL)

	if lines := strings.Count(read(t, "examples", "minimal", "game", "game.go"), "\n"); lines >= 50 {
		t.Errorf("a moving, saved character takes %d lines", lines)
	}
}

func patch(t *testing.T, text, diff string) string {
	var before, after strings.Builder
	for line := range strings.Lines(diff) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	if strings.Count(text, before.String()) != 1 {
		t.Fatalf("the tutorial changes what is not there:\n%s", &before)
	}
	return strings.Replace(text, before.String(), after.String(), 1)
}
