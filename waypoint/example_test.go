package waypoint_test

import (
	"fmt"

	"github.com/waystone-engine/waystone/waypoint"
)

func ExampleMask() {
	var mask waypoint.Mask
	mask.Restore(0, 0b1) // The store had waypoint 0.
	mask.Add(2)
	mask.Add(64)

	for _, page := range mask.AppendDirty(nil, "wilds") {
		fmt.Printf("write %s page %d: %b\n", page.Scene, page.Index, page.Bits)
		mask.MarkPersisted(page.Index, page.Bits) // Once the store has committed it.
	}
	fmt.Println("dirty:", mask.IsDirty())
	// Output:
	// write wilds page 0: 101
	// write wilds page 1: 1
	// dirty: false
}

func ExamplePageOf() {
	fmt.Printf("page %d, bit %#x\n", waypoint.PageOf(1023), waypoint.BitOf(1023))
	fmt.Println(waypoint.IsValidIndex(1024))
	// Output:
	// page 15, bit 0x8000000000000000
	// false
}
