package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"unicode"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usagef returns an error in how the program was called. Main exits with 2 for one.
func Usagef(format string, args ...any) error {
	return usageError{fmt.Errorf(format, args...)}
}

// Main runs a program with its arguments, and exits. The context ends on SIGTERM or SIGINT, and a
// second signal exits at once. An error is printed as one line on standard error, and the status is
// then 2 for a usage error and 1 for any other.
func Main(run func(ctx context.Context, args []string) error) {
	program := strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	limitMemory()
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		cancel()
		<-signals
		os.Exit(report(os.Stderr, program, errors.New("stopped by a second signal, without waiting to finish")))
	}()
	os.Exit(report(os.Stderr, program, run(ctx, os.Args[1:])))
}

// report prints err, if it is a failure, and returns the exit status for it.
func report(out io.Writer, program string, err error) int {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	fmt.Fprintf(out, "%s: %s\n", program, redact(oneLine(err.Error())))
	if errors.As(err, new(usageError)) {
		return exitUsage
	}
	return exitFailure
}

func oneLine(text string) string {
	var line strings.Builder
	for _, part := range strings.FieldsFunc(text, unicode.IsControl) {
		if part = strings.TrimSpace(part); part == "" {
			continue
		}
		if strings.HasSuffix(line.String(), ":") {
			line.WriteString(" ")
		} else if line.Len() > 0 {
			line.WriteString("; ")
		}
		line.WriteString(part)
	}
	return line.String()
}

var (
	// The user's name goes too, because NATS takes a token in its place.
	urlCredentials = regexp.MustCompile(`://[^/\s]*@`)
	passwordOption = regexp.MustCompile(`(?i)(password=)[^&\s"]+`)
)

// redact hides the credentials in any URL that a library's error has quoted.
func redact(text string) string {
	text = urlCredentials.ReplaceAllStringFunc(text, func(credentials string) string {
		if credentials == "://USER:PASSWORD@" { // Our own advice.
			return credentials
		}
		return "://xxxxx@"
	})
	return passwordOption.ReplaceAllString(text, "${1}xxxxx")
}
