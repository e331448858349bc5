package prefetch

import (
	"io"
	"testing"
	"unsafe"
)

type big struct {
	io.Reader
	bytes [1000]byte
}

func (b *big) Footprint() Footprint { return Footprint{Of(b).Without(uintptr(len(b.bytes)))} }

func TestASpanCoversItsValue(t *testing.T) {
	b := &big{}
	whole := Span{unsafe.Pointer(b), unsafe.Sizeof(*b)}
	for name, c := range map[string]struct{ got, want Span }{
		"pointer":             {Of(b), whole},
		"in an interface":     {Behind(io.Reader(b)), whole},
		"no pointer":          {Behind(7), Span{}},
		"cut past its start":  {whole.Without(5000), Span{start: whole.start}},
		"footprint":           {FootprintOf(b)[0], Span{whole.start, unsafe.Sizeof(b.Reader)}},
		"without a footprint": {FootprintOf(t)[0], Span{}},
	} {
		if c.got.Fetch(); c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}
