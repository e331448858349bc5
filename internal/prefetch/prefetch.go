// Package prefetch asks the processor for memory ahead of its use.
//
// A node touches each player twice a tick, and by then none of it is in the cache. Met one after another,
// those misses cost several times the work itself. Asked for a batch of players at once, they overlap.
package prefetch

import (
	"reflect"
	"unsafe"
)

// Span is the memory of one value. It keeps that value alive, and never reads or writes it.
type Span struct {
	start unsafe.Pointer
	size  uintptr
}

// Of returns the span of a value.
func Of[T any](value *T) Span { return Span{unsafe.Pointer(value), unsafe.Sizeof(*value)} }

// Behind returns the span of what a pointer inside an interface points to.
func Behind(pointer any) Span {
	if value := reflect.ValueOf(pointer); value.Kind() == reflect.Pointer {
		return Span{value.UnsafePointer(), value.Type().Elem().Size()}
	}
	return Span{}
}

// Without returns the span less some bytes at its end.
func (s Span) Without(size uintptr) Span { return Span{s.start, s.size - min(size, s.size)} }

// Fetch is only a hint, and is safe beside any use of the value.
func (s Span) Fetch() {
	if s.size > 0 {
		fetch(s.start, s.size)
	}
}

// Footprint is what a packet touches of one end of a link.
type Footprint [4]Span

// Fetch fetches each span.
func (f *Footprint) Fetch() {
	for i := range f {
		f[i].Fetch()
	}
}

// FootprintOf returns the result of a value's Footprint method, if it has one.
func FootprintOf(value any) Footprint {
	if known, ok := value.(interface{ Footprint() Footprint }); ok {
		return known.Footprint()
	}
	return Footprint{}
}
