//go:build !unix

package pgtest

import (
	"errors"
	"os/exec"
)

type account struct{}

func serverAccount() (account, error) {
	return account{}, errors.New("a throw-away PostgreSQL needs a Unix system")
}

func (account) own(string) error { return nil }
func (account) runAs(*exec.Cmd)  {}
