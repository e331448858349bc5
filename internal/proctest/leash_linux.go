package proctest

import (
	"os/exec"
	"syscall"
)

// leash has the system kill the program if the test dies, as on its timeout.
func leash(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
