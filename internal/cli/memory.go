package cli

import (
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
)

// limitMemory has the collector work harder near a container's memory limit, where it would otherwise
// let the heap double and the process be killed. Go follows a CPU limit by itself, but not this one.
func limitMemory() {
	if limit, ok := memoryLimit(os.DirFS("/sys/fs/cgroup"), os.Getenv("GOMEMLIMIT")); ok {
		debug.SetMemoryLimit(limit)
	}
}

// memoryLimit reads the root of the cgroups, which inside a container is the container's own.
// An operator's GOMEMLIMIT wins.
func memoryLimit(cgroups fs.FS, goMemLimit string) (bytes int64, ok bool) {
	if goMemLimit != "" {
		return 0, false
	}
	for _, file := range []string{"memory.max", "memory/memory.limit_in_bytes"} { // versions 2 and 1
		text, _ := fs.ReadFile(cgroups, file) // A missing file is no number, as "max" is none.
		if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && limit > 0 && limit < noMemoryLimit {
			return limit / 10 * heapTenths, true
		}
	}
	return 0, false
}
