package waypoint

// Mask holds the waypoints that are unlocked, and which of them a store has confirmed. The zero
// value is an empty mask. Every method ignores a page outside [0, MaxPages).
//
// To save, write the pages from AppendDirty, and pass each confirmed word to MarkPersisted. A
// waypoint that was added in between is not in that word, so it is still dirty afterwards.
type Mask struct {
	unlocked  [MaxPages]uint64
	persisted [MaxPages]uint64
	pageCount int
}

// Add unlocks a waypoint. It reports false if that was unlocked already, or the index is invalid.
func (m *Mask) Add(index int) bool {
	if !IsValidIndex(index) || m.Contains(index) {
		return false
	}
	m.unlock(PageOf(index), BitOf(index))
	return true
}

// Contains reports whether a waypoint is unlocked.
func (m *Mask) Contains(index int) bool {
	return m.Page(PageOf(index))&BitOf(index) != 0
}

// Page returns the unlocked bits of a page.
func (m *Mask) Page(page int) uint64 {
	if !isValidPage(page) {
		return 0
	}
	return m.unlocked[page]
}

// Persisted returns the bits of a page that a store has confirmed.
func (m *Mask) Persisted(page int) uint64 {
	if !isValidPage(page) {
		return 0
	}
	return m.persisted[page]
}

// PageCount returns one more than the highest page that Add or Restore has reached. Any of those
// pages, the last included, may be empty.
func (m *Mask) PageCount() int {
	return m.pageCount
}

// IsEmpty reports whether nothing is unlocked.
func (m *Mask) IsEmpty() bool {
	return m.unlocked == [MaxPages]uint64{}
}

// IsDirty reports whether any unlocked waypoint is unconfirmed.
func (m *Mask) IsDirty() bool {
	for page := range m.pageCount {
		if m.IsPageDirty(page) {
			return true
		}
	}
	return false
}

// IsPageDirty reports whether a page has an unlocked waypoint that is unconfirmed.
func (m *Mask) IsPageDirty(page int) bool {
	return m.Page(page)&^m.Persisted(page) != 0
}

// AppendDirty appends the dirty pages to dst in order. Each has all its unlocked bits, not just the
// unconfirmed ones.
func (m *Mask) AppendDirty(dst []Page, scene string) []Page {
	for page := range m.pageCount {
		if m.IsPageDirty(page) {
			dst = append(dst, Page{Scene: scene, Index: page, Bits: m.unlocked[page]})
		}
	}
	return dst
}

// MarkPersisted records that a store holds the written bits of a page. It unlocks none of them.
func (m *Mask) MarkPersisted(page int, written uint64) {
	if isValidPage(page) {
		m.persisted[page] |= written
	}
}

// Restore merges in bits that were read from a store, as unlocked and confirmed. A waypoint that
// was added while the read was under way is kept, and is dirty unless the store had it too.
func (m *Mask) Restore(page int, bits uint64) {
	if isValidPage(page) {
		m.unlock(page, bits)
		m.persisted[page] |= bits
	}
}

// Clear empties the mask.
func (m *Mask) Clear() {
	*m = Mask{}
}

func (m *Mask) unlock(page int, bits uint64) {
	m.unlocked[page] |= bits
	m.pageCount = max(m.pageCount, page+1)
}
