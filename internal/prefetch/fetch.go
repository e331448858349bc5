//go:build amd64 || arm64

package prefetch

import "unsafe"

// fetch asks for each 64-byte line of a range that is not empty.
//
//go:noescape
func fetch(start unsafe.Pointer, size uintptr)
