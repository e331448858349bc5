// Package proctest runs the real programs as processes, for tests and benchmarks. Everything listens
// on loopback unless the caller says otherwise, and ends with the test that started it.
package proctest

import (
	"context"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/pgtest"
)

const module = "github.com/waystone-engine/waystone"

var root = sync.OnceValues(func() (string, error) {
	dir, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	return strings.TrimSpace(string(dir)), err
})

// Root is the folder of the checkout.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := root()
	Check(tb, err)
	return dir
}

var built sync.Map // of func() ([]byte, error), by program

// Program builds a program of cmd/, or nats-server, and returns its path.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	source, path := "./cmd/"+name, filepath.Join(Root(tb), "bin", "test", name)
	if name == "nats-server" {
		source = "github.com/nats-io/nats-server/v2"
	}
	command := exec.CommandContext(context.Background(), "go", "build", "-buildvcs=false", "-o", path, source)
	command.Dir = Root(tb)
	build, _ := built.LoadOrStore(name, sync.OnceValues(command.CombinedOutput))
	if output, err := build.(func() ([]byte, error))(); err != nil {
		tb.Fatalf("build %s: %v\n%s", name, err, output)
	}
	return path
}

// Need returns the path of an installed program. Without it, it skips the test, or fails it if CI is set.
func Need(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		pgtest.Unavailable(tb, err)
	}
	return path
}

// Check fails the test on an error.
func Check(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// Until waits for a condition.
func Until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for end := time.Now().Add(Patience); !holds(); time.Sleep(pollEvery) {
		if time.Now().After(end) {
			tb.Fatalf("waited %v in vain until %s", Patience, what)
		}
	}
}

// Get returns the status and body at a URL, or 0 if there is no answer.
func Get(url string) (status int, body string) {
	response, err := (&http.Client{Timeout: probeTimeout}).Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body) // A short body fails whoever reads it.
	return response.StatusCode, string(data)
}
