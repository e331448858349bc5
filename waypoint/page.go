// Package waypoint owns the record of what a character has discovered in one scene.
//
// A [Mask] is a set of bits, cut into 64-bit pages. Bits are never unset and a store merges a
// [Page] by OR, so writes need no version: they can be repeated or reordered freely. The package
// has no clock and does no I/O.
package waypoint

const (
	// BitsPerPage is the number of waypoints in a page: one database integer.
	BitsPerPage = 64
	// MaxIndex is the highest waypoint of a scene. It catches authoring mistakes, and bounds the
	// memory that a payload can claim.
	MaxIndex = 1023
	// MaxPages is the number of pages that hold waypoints 0 to MaxIndex.
	MaxPages = 16
)

// Page is one word of a scene's mask, as it is sent and stored.
type Page struct {
	Scene string
	Index int
	Bits  uint64
}

// IsValidIndex reports whether index is from 0 to MaxIndex.
func IsValidIndex(index int) bool {
	return 0 <= index && index <= MaxIndex
}

// PageOf returns the page that holds a waypoint. An invalid index gives a page outside
// [0, MaxPages), which a Mask ignores.
func PageOf(index int) int {
	if index < 0 {
		return -1
	}
	return index / BitsPerPage
}

// BitOf returns the word in which only the waypoint's own bit is set.
func BitOf(index int) uint64 {
	return 1 << (index & (BitsPerPage - 1))
}

func isValidPage(page int) bool {
	return 0 <= page && page < MaxPages
}
