package lasting

import (
	"fmt"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

func TestResultsThatNobodyTakesAreBoundedAndHoldUpNoOtherPlayer(t *testing.T) {
	var l ledger
	now := time.Now()
	hoard := func(character string) (results int) {
		for c := l.open(character, 1, 0, now); !l.full(c); results++ {
			l.record(c, entry{result: &messages.Result{Id: uint64(results + 1), Reply: &messages.Event{Payload: make([]byte, 16<<10)}}})
		}
		return results
	}
	if results := hoard("first"); results != maxCallerBytes/(16<<10) {
		t.Errorf("one character keeps %d of the largest results", results)
	}
	for i := 0; l.bytes <= maxLedgerBytes; i++ {
		hoard(fmt.Sprint(i))
	}
	if results := hoard("newcomer"); results != 1 {
		t.Errorf("beside a full ledger, a newcomer keeps %d", results)
	}
	if l.full(l.open("first", 1, 100, now)) {
		t.Error("taking the results made no room")
	}
	if l.prune(now.Add(callerLife + time.Second)); l.bytes != 0 || len(l.callers) != 0 {
		t.Errorf("%d bytes are left", l.bytes)
	}
}
