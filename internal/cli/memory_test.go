package cli

import (
	"testing"
	"testing/fstest"
)

func TestRuntimeGetsNineTenthsOfAContainersMemory(t *testing.T) {
	for _, c := range []struct {
		name, file, text, variable string
		want                       int64
	}{
		{"cgroups v2", "memory.max", "1000000000\n", "", 900000000},
		{"cgroups v1", "memory/memory.limit_in_bytes", "2000000000\n", "", 1800000000},
		{"no limit in v2", "memory.max", "max\n", "", 0},
		{"no limit in v1", "memory/memory.limit_in_bytes", "9223372036854771712\n", "", 0},
		{"no container", "cpu.stat", "1000000000\n", "", 0},
		{"GOMEMLIMIT wins", "memory.max", "1000000000\n", "off", 0},
	} {
		got, ok := memoryLimit(fstest.MapFS{c.file: {Data: []byte(c.text)}}, c.variable)
		if got != c.want || ok != (c.want != 0) {
			t.Errorf("%s: got %d and %v, want %d", c.name, got, ok, c.want)
		}
	}
}
