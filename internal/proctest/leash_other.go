//go:build !linux

package proctest

import "os/exec"

func leash(*exec.Cmd) {}
