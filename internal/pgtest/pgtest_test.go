//go:build unix

package pgtest

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestAKilledTestLeavesNoServerBehind(t *testing.T) {
	if os.Getenv("PGTEST_VICTIM") != "" {
		s := New(t)
		fmt.Println(s.dir, s.port)
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	if findPrograms() == "" {
		Unavailable(t, exec.ErrNotFound)
	}
	victim := exec.Command(os.Args[0], "-test.run", t.Name())
	victim.Env = append(os.Environ(), "PGTEST_VICTIM=1")
	_, err := victim.StdinPipe()
	check(t, err)
	output, err := victim.StdoutPipe()
	check(t, err)
	check(t, victim.Start())
	var dir, port string
	_, err = fmt.Fscanln(bufio.NewReader(output), &dir, &port)
	check(t, victim.Process.Kill())
	_ = victim.Wait()
	check(t, err)

	for deadline := time.Now().Add(startTimeout); ; time.Sleep(pollInterval) {
		if _, err := os.Stat(dir); os.IsNotExist(err) {
			break
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s is still there", dir)
		}
	}
	if conn, err := net.Dial("tcp", "127.0.0.1:"+port); err == nil {
		_ = conn.Close()
		t.Error("the server still listens")
	}
}
