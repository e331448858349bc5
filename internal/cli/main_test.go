package cli

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
)

const childVariable = "CLI_TEST_CHILD"

// TestMain lets the test binary stand in for a program that uses Main.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	Main(func(ctx context.Context, args []string) error {
		fmt.Println("running")
		<-ctx.Done()
		fmt.Println("draining")
		if args[0] == "stuck" {
			time.Sleep(time.Minute)
		}
		return nil
	})
}

func TestOneSignalDrainsAndASecondExits(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send a process these signals")
	}
	for mode, c := range map[string]struct {
		signals []os.Signal
		status  int
	}{
		"prompt": {[]os.Signal{syscall.SIGTERM}, 0},
		"stuck":  {[]os.Signal{os.Interrupt, syscall.SIGTERM}, exitFailure},
	} {
		child := exec.CommandContext(t.Context(), os.Args[0], mode)
		child.Env = append(os.Environ(), childVariable+"=1")
		out, err := child.StdoutPipe()
		if err := errors.Join(err, child.Start()); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(out)
		for _, signal := range c.signals {
			lines.Scan()
			if err := child.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
		}
		if err := child.Wait(); child.ProcessState.ExitCode() != c.status {
			t.Errorf("%s: got %v, want status %d", mode, err, c.status)
		}
	}
}

func TestFailureIsOneLineWithNoCredentials(t *testing.T) {
	for _, c := range []struct {
		err    error
		line   string
		status int
	}{
		{nil, "", 0},
		{fmt.Errorf("top: %w", flag.ErrHelp), "", 0},
		{fmt.Errorf("top: %w", Usagef("name a node")), "game: top: name a node\n", 2},
		{errors.Join(errors.New("failed:\r\n\tfirst"), errors.New("second")), "game: failed: first; second\n", 1},
		{errors.New("nats://token@a:1,nats://me:p@ss@b:2 is down"), "game: nats://xxxxx@a:1,nats://xxxxx@b:2 is down\n", 1},
		{errors.New("postgres://db/w?password=p&sslmode=x"), "game: postgres://db/w?password=xxxxx&sslmode=x\n", 1},
	} {
		var out strings.Builder
		if status := report(&out, "game", c.err); status != c.status || out.String() != c.line {
			t.Errorf("got %d and %q, want %d and %q", status, out.String(), c.status, c.line)
		}
	}
}

func TestSlogFollowsTheLogFlags(t *testing.T) {
	f := NewFlags("game", "")
	if err := f.Parse([]string{"--log-format=json", "--log-level=warn"}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	logger := Slog(f.newLogger(&out)).With("lib", "actor").WithGroup("pid")
	logger.Info("started")
	logger.Error("stopped", "id", 7)
	for _, want := range []string{`"@level":"error"`, `"@message":"stopped"`, `"lib":"actor"`, `"pid.id":7`} {
		if !strings.Contains(out.String(), want) || strings.Contains(out.String(), "started") {
			t.Errorf("want one line with %s, got %s", want, out.String())
		}
	}
}

func TestServerRefusesHugeHeaders(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer Serve(listener, http.NotFoundHandler(), hclog.NewNullLogger()).Close()
	for size, want := range map[int]string{10: "404", 2 * maxHeaderBytes: "431"} {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintf(conn, "GET / HTTP/1.0\r\nCookie: %s\r\n\r\n", strings.Repeat("x", size))
		answer, _ := io.ReadAll(conn)
		conn.Close()
		if status, _, _ := strings.Cut(string(answer), "\n"); !strings.Contains(status, want) {
			t.Errorf("a header of %d bytes: got %q, want %s", size, status, want)
		}
	}
}
