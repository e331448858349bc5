package connection

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/seeded"
	"github.com/waystone-engine/waystone/messages"
)

func TestCursorConfirmsNothingOfAStreamByTheTagsOfTheOneBefore(t *testing.T) {
	c := cursorAt(&messages.Cursor{Stream: 1, Seq: 40})
	c.pass(41)
	old := c.tag
	if !c.takes(2, 0) || c.takes(1, 0) {
		t.Fatal("the higher stream did not replace the lower")
	}
	c.pass(1)
	if c.confirm(old) {
		t.Errorf("the old stream's tag confirmed %v", c.received())
	}
	if !c.confirm(c.tag) || c.received().Seq != 1 || c.confirm(c.tag) {
		t.Errorf("the new stream's tag should confirm seq 1 once: at %v", c.received())
	}
}

func TestViewsNeverGoBackWhateverTheOrderOfFramesAndPlaces(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		small := func(name string) uint64 { return rapid.Uint64Range(1, 3).Draw(t, name) }
		v := views{visit: small("hello visit"), epoch: small("hello epoch")}
		last := []uint64{v.visit, v.epoch, 0}
		for range 50 {
			if place := (&messages.Place{Visit: small("visit"), Run: small("run")}); v.place == nil ||
				rapid.IntRange(0, 4).Draw(t, "moves") == 0 && comparePlaces(place, v.place) >= 0 {
				v.move(place)
			}
			run, holds, before := small("run"), rapid.Bool().Draw(t, "holds"), v.number
			at := []uint64{v.place.Visit, 10*run + small("moves"), small("tick")}
			verdict := v.see(run, at[1], at[2], holds)
			if verdict != frameOfView && verdict != frameOfNewView {
				continue
			}
			if run != v.place.Run || !holds || slices.Compare(at, last) <= 0 {
				t.Fatalf("run %d at %v is shown after %v, in %v", run, at, last, v.place)
			}
			if changed := !slices.Equal(at[:2], last[:2]); changed && v.number != before+1 {
				t.Fatalf("%v follows %v in the same view", at, last)
			}
			last = at
		}
	})
}

func TestRepeatThatCrossedItsResultIsNotHeld(t *testing.T) {
	var h held
	h.release(5)
	if !h.follows(4) || h.answered(4) || !h.follows(5) || !h.answered(5) || len(h.early) != 0 {
		t.Errorf("only command 5 should count as answered: %+v", h)
	}
}

func TestDoorKeepsHeadroomForResumes(t *testing.T) {
	d, now := door{capacity: 100}, time.Unix(1, 0)
	for _, test := range []struct {
		login uint64
		links int
		want  messages.CloseCode
	}{
		{0, 99, messages.CloseCode_CLOSE_CODE_UNSPECIFIED},
		{0, 100, messages.CloseCode_CLOSE_CODE_REFUSED},
		{7, 149, messages.CloseCode_CLOSE_CODE_UNSPECIFIED},
		{7, 150, messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE},
	} {
		if got, _ := d.refusal(now, keys.Ticket{Character: "ada", Login: test.login}, test.links, false); got.GetCode() != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestDoorBoundsWhatOneCharacterOpens(t *testing.T) {
	d, now := door{capacity: 100, characters: map[string]*visitor{}}, time.Unix(1, 0)
	admits := func(name string) bool {
		closed, _ := d.refusal(now, keys.Ticket{Character: name}, 0, false)
		return closed == nil
	}
	open := func() (opened int) {
		for ; admits("ada") && opened < 100; opened++ {
			d.enter(now, "ada")
		}
		for range opened {
			d.leave("ada")
		}
		return opened
	}
	if got := open(); got != maxLinksPerCharacter {
		t.Errorf("it opened %d links at once", got)
	}
	if got := maxLinksPerCharacter + open() + open(); got != linkBurst || !admits("bob") {
		t.Errorf("it opened %d links in a row; another is admitted: %v", got, admits("bob"))
	}
	now = now.Add(time.Second)
	if d.prune(now); open() != linksPerSecond {
		t.Error("its pace was forgotten, or did not refill")
	}
	if d.prune(now.Add(time.Minute)); len(d.characters) != 0 {
		t.Error("it is remembered for ever")
	}
}
