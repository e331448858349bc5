// Package pgtest runs throw-away PostgreSQL servers for tests, on loopback, from the installed programs.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/waystone-engine/waystone/internal/porttest"
)

// janitor outlives the test's process. When its input closes, however that process ended, it stops
// the server and removes its files. It ignores the signals that a terminal sends to a whole group.
const janitor = `trap '' INT TERM HUP; read -r _; "$1" stop -s -m immediate -D "$2/data"; rm -rf "$2"`

// Server is a PostgreSQL server that lasts as long as the test that made it.
type Server struct {
	programs, dir, password string
	port                    int
	account                 account
	// exited is closed when the server's process has ended.
	exited    chan struct{}
	databases atomic.Int64
}

// New starts a server. Where PostgreSQL is not installed it skips the test, or fails it if CI is set.
func New(t testing.TB) *Server {
	t.Helper()
	account, err := serverAccount()
	programs := findPrograms()
	if err == nil && programs == "" {
		err = errors.New("initdb is neither on PATH nor in /usr/lib/postgresql/*/bin: install PostgreSQL")
	}
	if err != nil {
		Unavailable(t, err)
	}
	dir, err := os.MkdirTemp("", "waystone-postgres-") //nolint:usetesting // Another account cannot enter t.TempDir.
	check(t, err)
	s := &Server{programs: programs, dir: dir, password: rand.Text(), port: porttest.Port(t), account: account}
	s.cleanUpAfter(t)

	passwordFile := filepath.Join(dir, "password")
	check(t, os.WriteFile(passwordFile, []byte(s.password), 0o600))
	check(t, errors.Join(account.own(dir), account.own(passwordFile)))
	s.run(t, "initdb", "-D", s.data(), "-U", "waystone", "--pwfile", passwordFile, "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")

	s.Start(t)
	return s
}

// Unavailable skips a test that lacks a program, with a notice, or fails it if CI is set.
func Unavailable(t testing.TB, cause error) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI may skip no test: %v", cause)
	}
	notice := fmt.Sprintf("NOTICE: %s is skipped: %v\n", t.Name(), cause)
	// "go test" hides what a passing package prints, unless it goes straight to the terminal.
	if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		_, _ = io.WriteString(terminal, notice)
		_ = terminal.Close()
	}
	t.Skip(notice)
}

// findPrograms returns the folder of PostgreSQL's programs, or "".
func findPrograms() string {
	if path, err := exec.LookPath("initdb"); err == nil {
		if path, err = filepath.EvalSymlinks(path); err == nil {
			return filepath.Dir(path)
		}
	}
	if paths, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(paths) > 0 {
		return filepath.Dir(slices.Max(paths))
	}
	return ""
}

func (s *Server) cleanUpAfter(t testing.TB) {
	t.Helper()
	cmd := s.command("/bin/sh", "-c", janitor, "janitor", s.Program("pg_ctl"), s.dir)
	cmd.Dir = "/"
	leash, err := cmd.StdinPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() {
		if err := errors.Join(leash.Close(), cmd.Wait()); err != nil {
			t.Errorf("remove the PostgreSQL server in %s: %v", s.dir, err)
		}
	})
}

// Start starts a stopped server, on the same port and with the same data, and waits until it answers.
func (s *Server) Start(t testing.TB) {
	t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	check(t, err)
	cmd := s.command(s.Program("postgres"), "-D", s.data(), "-p", strconv.Itoa(s.port), "-h", "127.0.0.1",
		"-c", "unix_socket_directories=", "-c", "shared_buffers=32MB")
	cmd.Stdout, cmd.Stderr = log, log
	check(t, errors.Join(cmd.Start(), log.Close()))
	s.exited = make(chan struct{})
	go func(exited chan struct{}) {
		_ = cmd.Wait() // Its log says why it ended.
		close(exited)
	}(s.exited)

	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for {
		if err = s.exec(ctx, "SELECT 1"); err == nil {
			return
		}
		select {
		case <-time.After(pollInterval):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		text, _ := os.ReadFile(log.Name())
		t.Fatalf("PostgreSQL did not start: %v\n%s", err, text)
	}
}

// Stop ends the server with no checkpoint and no word to its clients, as a crash would.
func (s *Server) Stop(t testing.TB) {
	t.Helper()
	output, err := s.command(s.Program("pg_ctl"), "stop", "-W", "-m", "immediate", "-D", s.data()).CombinedOutput()
	select {
	case <-s.exited: // It may have ended by itself.
	case <-time.After(startTimeout):
		t.Fatalf("PostgreSQL did not stop: %v\n%s", err, output)
	}
}

// Database creates an empty database and returns its URL, which holds a password.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprintf("test%d", s.databases.Add(1))
	check(t, s.exec(t.Context(), "CREATE DATABASE "+name))
	return s.url(name)
}

// Program returns the path of one of PostgreSQL's programs, such as pg_dump.
func (s *Server) Program(name string) string { return filepath.Join(s.programs, name) }

func (s *Server) data() string { return filepath.Join(s.dir, "data") }

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://waystone:%s@127.0.0.1:%d/%s?sslmode=disable", s.password, s.port, database)
}

func (s *Server) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, s.url("postgres"))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

func (s *Server) command(path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), path, args...)
	cmd.Dir = s.dir
	s.account.runAs(cmd)
	return cmd
}

func (s *Server) run(t testing.TB, program string, args ...string) {
	t.Helper()
	if output, err := s.command(s.Program(program), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("set up PostgreSQL: %v", err)
	}
}
