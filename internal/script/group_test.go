package script

import (
	"errors"
	"fmt"
	"testing"

	"github.com/waystone-engine/waystone/messages"
)

func TestAFullGroupTakesNoMoreUntilOneLeaves(t *testing.T) {
	group := &messages.Group{}
	for i := range maxListeners {
		if err := setListening(group, fmt.Sprint(i), true); err != nil {
			t.Fatal(err)
		}
	}
	if setListening(group, "late", true) == nil {
		t.Error("it took one too many")
	}
	if err := errors.Join(setListening(group, "7", false), setListening(group, "late", true)); err != nil {
		t.Error(err)
	}
}
