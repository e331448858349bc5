package waypoint_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/waypoint"
)

// set is the naive model: one entry for each waypoint.
type set map[int]bool

func (s set) addPage(page int, bits uint64) {
	for bit := range 64 {
		if page >= 0 && page < 16 && bits>>bit&1 == 1 {
			s[page*64+bit] = true
		}
	}
}

func (s set) page(page int) (bits uint64) {
	for bit := range 64 {
		if s[page*64+bit] {
			bits |= 1 << bit
		}
	}
	return bits
}

func TestMaskAgreesWithTwoPlainSets(t *testing.T) {
	indexes := rapid.OneOf(rapid.IntRange(-70, 1100), rapid.SampledFrom([]int{0, 63, 64, 1023, 1024, math.MinInt, math.MaxInt}))
	pages := rapid.IntRange(-1, 16)
	seeded.Check(t, func(t *rapid.T) {
		var m waypoint.Mask
		unlocked, persisted, pageCount := set{}, set{}, 0
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				i := indexes.Draw(t, "index")
				want := i >= 0 && i <= 1023 && !unlocked[i]
				if m.Contains(i) != unlocked[i] || m.Add(i) != want {
					t.Fatalf("waypoint %d: want Contains to be %v, then Add %v", i, unlocked[i], want)
				}
				if want {
					unlocked[i], pageCount = true, max(pageCount, i/64+1)
				}
			},
			"confirm": func(t *rapid.T) {
				page := pages.Draw(t, "page")
				bits := rapid.OneOf(rapid.Uint64(), rapid.Just(m.Page(page))).Draw(t, "bits")
				m.MarkPersisted(page, bits)
				persisted.addPage(page, bits)
			},
			"restore": func(t *rapid.T) {
				page, bits := pages.Draw(t, "page"), rapid.Uint64().Draw(t, "bits")
				m.Restore(page, bits)
				unlocked.addPage(page, bits)
				persisted.addPage(page, bits)
				if page < 16 {
					pageCount = max(pageCount, page+1)
				}
			},
			"clear": func(*rapid.T) {
				m.Clear()
				unlocked, persisted, pageCount = set{}, set{}, 0
			},
			"": func(t *rapid.T) {
				dirty := []waypoint.Page{{Scene: "earlier"}}
				for page := -1; page <= 16; page++ {
					bits, saved := unlocked.page(page), persisted.page(page)
					if m.Page(page) != bits || m.Persisted(page) != saved || m.IsPageDirty(page) != (bits&^saved != 0) {
						t.Fatalf("page %d: want %b unlocked and %b persisted in %+v", page, bits, saved, m)
					}
					if bits&^saved != 0 {
						dirty = append(dirty, waypoint.Page{Scene: "wilds", Index: page, Bits: bits})
					}
				}
				if got := m.AppendDirty(dirty[:1:1], "wilds"); !slices.Equal(got, dirty) || m.IsDirty() != (len(dirty) > 1) {
					t.Fatalf("dirty pages are %v (%v), want %v", got, m.IsDirty(), dirty)
				}
				if m.IsEmpty() != (len(unlocked) == 0) || m.PageCount() != pageCount {
					t.Fatalf("want %d waypoints and %d pages in %+v", len(unlocked), pageCount, m)
				}
			},
		})
	})
}

func TestUnlockDuringAWriteStaysDirty(t *testing.T) {
	var m waypoint.Mask
	m.Add(1)
	inFlight := m.AppendDirty(nil, "wilds")[0]
	m.Add(63)
	m.MarkPersisted(inFlight.Index, inFlight.Bits)
	if got := m.Page(0) &^ m.Persisted(0); got != 1<<63 || !m.IsDirty() {
		t.Errorf("unconfirmed bits are %b, want only bit 63", got)
	}
}

func TestUnlockAheadOfASlowLoadIsKeptAndDirty(t *testing.T) {
	var m waypoint.Mask
	m.Add(65)
	m.Restore(1, 1)
	want := []waypoint.Page{{Scene: "wilds", Index: 1, Bits: 0b11}}
	if got := m.AppendDirty(nil, "wilds"); !slices.Equal(got, want) {
		t.Errorf("dirty pages are %v, want %v", got, want)
	}
}

func TestPagesOutOfRangeAreIgnored(t *testing.T) {
	var m waypoint.Mask
	allocations := testing.AllocsPerRun(10, func() {
		for _, page := range [...]int{math.MinInt, -1, waypoint.MaxPages, math.MaxInt} {
			m.Restore(page, 1)
			m.MarkPersisted(page, 1)
		}
	})
	if allocations != 0 || m != (waypoint.Mask{}) {
		t.Errorf("%v allocations left the mask as %+v", allocations, m)
	}
}
