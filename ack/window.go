package ack

// Window remembers which recent packets arrived. The zero value is an empty window.
//
// A sender never resends what was confirmed, so record a packet only once its contents are safely
// taken: call IsNew, handle the packet, and call Receive if that worked.
type Window struct {
	header  Header
	started bool
}

// IsNew reports whether Receive would record seq. It is false for a repeat, and for a sequence so
// far back that the window cannot tell whether it is one.
func (w *Window) IsNew(seq Seq) bool {
	if !w.started || seq.After(w.header.Latest) {
		return true
	}
	return w.header.Latest-seq <= depth && !w.header.Contains(seq)
}

// Receive records seq if it is new, and reports whether it was.
func (w *Window) Receive(seq Seq) bool {
	h := &w.header
	switch {
	case !w.IsNew(seq):
		return false
	case !w.started:
		h.Latest, w.started = seq, true
	case seq.After(h.Latest):
		// The old Latest becomes a bit like the others. A shift past the width leaves zero.
		h.Bits = (h.Bits<<1 | 1) << (seq - h.Latest - 1)
		h.Latest = seq
	default:
		h.Bits |= 1 << (h.Latest - seq - 1)
	}
	return true
}

// Header returns what to tell the peer, or false if nothing has arrived yet.
func (w *Window) Header() (Header, bool) {
	return w.header, w.started
}
