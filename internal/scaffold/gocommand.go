package scaffold

import (
	"context"
	"errors"
	"os/exec"
	"strings"
)

// goCommand runs the go command in a folder of our own, outside any workspace of the user's.
func goCommand(ctx context.Context, dir string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir = dir
	command.Env = append(command.Environ(), "GOWORK=off")
	return command
}

// goError prefers what a failed go command printed to its exit status.
func goError(err error, printed string) error {
	if errors.Is(err, exec.ErrNotFound) {
		return errors.New("there is no go command on the PATH: install Go from https://go.dev/dl")
	}
	// `go run` ends with the status of the program that it ran.
	if printed = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(printed), "exit status 1")); printed != "" {
		return errors.New(printed)
	}
	return err
}
