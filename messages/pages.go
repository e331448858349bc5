package messages

import (
	"math/bits"

	"github.com/waystone-engine/waystone/waypoint"
)

// AppendPages appends the pages of a scene's mask that hold any waypoint.
func AppendPages(dst []*WaypointPage, mask *waypoint.Mask, scene string) []*WaypointPage {
	for index := range mask.PageCount() {
		if mask.Page(index) != 0 {
			dst = append(dst, PageOf(mask, scene, index))
		}
	}
	return dst
}

// PageOf returns one page of a scene's mask.
func PageOf(mask *waypoint.Mask, scene string, index int) *WaypointPage {
	return &WaypointPage{Scene: scene, Index: uint32(index), Unlocked: mask.Page(index), Saved: mask.Persisted(index)}
}

// AppendDirtyPages appends the pages of a scene's mask that are not yet confirmed.
func AppendDirtyPages(dst []*Page, mask *waypoint.Mask, scene string) []*Page {
	for _, page := range mask.AppendDirty(nil, scene) {
		dst = append(dst, &Page{Scene: scene, Index: uint32(page.Index), Bits: page.Bits})
	}
	return dst
}

// MergePage ORs a page into a mask, and reports whether that unlocked anything.
func MergePage(mask *waypoint.Mask, page *WaypointPage) (unlocked bool) {
	if page.GetIndex() >= waypoint.MaxPages {
		return false
	}
	index := int(page.GetIndex())
	for rest := page.GetUnlocked(); rest != 0; rest &= rest - 1 {
		unlocked = mask.Add(index*waypoint.BitsPerPage+bits.TrailingZeros64(rest)) || unlocked
	}
	mask.MarkPersisted(index, page.GetSaved())
	return unlocked
}
