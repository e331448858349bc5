package proctest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Process is a program that can be started again after it has ended. Its output goes on in the same files.
type Process struct {
	Name string
	// Command is the program and its arguments, and Env what it gets besides the test's environment.
	Command, Env []string
	Dir          string
	// Probe, if set, is a URL that answers 200 once the program is ready.
	Probe string

	tb      testing.TB
	files   string
	running *exec.Cmd
	exited  chan struct{}
	outcome error
}

// New returns a process that has not started. A failed test shows the end of its log.
func New(tb testing.TB, name string, command ...string) *Process {
	p := &Process{Name: name, Command: command, tb: tb, files: tb.TempDir()}
	tb.Cleanup(func() {
		if p.Kill(); tb.Failed() {
			lines := strings.Split(p.Output()+p.Log(), "\n")
			tb.Logf("the end of the log of %s:\n%s", name, strings.Join(lines[max(0, len(lines)-shownLines):], "\n"))
		}
	})
	return p
}

// Launch starts the program, and does not wait for its probe.
func (p *Process) Launch() *Process {
	p.tb.Helper()
	open := func(name string) *os.File {
		file, err := os.OpenFile(filepath.Join(p.files, name), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		Check(p.tb, err)
		return file
	}
	out, log := open("out"), open("log")
	command := exec.CommandContext(context.Background(), p.Command[0], p.Command[1:]...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "WAYSTONE_") })
	command.Stdout, command.Stderr, command.Dir, command.Env = out, log, p.Dir, slices.Concat(inherited, p.Env)
	leash(command)
	Check(p.tb, errors.Join(command.Start(), out.Close(), log.Close()))
	exited := make(chan struct{})
	p.running, p.exited = command, exited
	go func() {
		p.outcome = command.Wait()
		close(exited)
	}()
	return p
}

// AwaitReady waits for the probe.
func (p *Process) AwaitReady() {
	p.tb.Helper()
	p.await("is ready", func() bool {
		status, _ := Get(p.Probe)
		return status == http.StatusOK
	})
}

// Start is Launch and AwaitReady.
func (p *Process) Start() {
	p.tb.Helper()
	p.Launch().AwaitReady()
}

// AwaitLog waits until the program has logged a text so many times.
func (p *Process) AwaitLog(text string, times int) {
	p.tb.Helper()
	p.await("logs "+strconv.Quote(text), func() bool { return strings.Count(p.Log(), text) >= times })
}

func (p *Process) await(what string, holds func() bool) {
	p.tb.Helper()
	Until(p.tb, p.Name+" "+what, func() bool {
		ended := p.Exited()
		if holds() {
			return true
		}
		if ended {
			p.tb.Fatalf("%s ended (%v) before it %s", p.Name, p.outcome, what)
		}
		return false
	})
}

// PID is the id of the last start.
func (p *Process) PID() int { return p.running.Process.Pid }

// Exited reports whether the program does not run.
func (p *Process) Exited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return p.running == nil
	}
}

// Wait returns an error unless the program exits with 0.
func (p *Process) Wait() error {
	p.tb.Helper()
	Until(p.tb, p.Name+" exits", p.Exited)
	if p.outcome != nil {
		return fmt.Errorf("%s: %w", p.Name, p.outcome)
	}
	return nil
}

// Signal does nothing to a program that has ended.
func (p *Process) Signal(signal os.Signal) {
	if p.running != nil {
		_ = p.running.Process.Signal(signal)
	}
}

// Stop sends SIGTERM, and fails the test unless the program exits with 0.
func (p *Process) Stop() {
	p.tb.Helper()
	p.Signal(syscall.SIGTERM)
	Check(p.tb, p.Wait())
}

// Kill is kill -9.
func (p *Process) Kill() {
	if p.Signal(os.Kill); p.running != nil {
		<-p.exited
	}
}

// Output is all that the program has written to standard output.
func (p *Process) Output() string { return p.read("out") }

// Log is all that it has written to standard error.
func (p *Process) Log() string { return p.read("log") }

func (p *Process) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.files, name)) // Before the first start there is none.
	return string(data)
}
