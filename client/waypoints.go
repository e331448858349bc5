package client

import (
	"iter"
	"math/bits"

	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
)

// waypoints is what a character has discovered, by scene, as its client has been told.
type waypoints map[string]*sceneWaypoints

type sceneWaypoints struct {
	unlocked, saved [waypoint.MaxPages]uint64
}

// waypointNews is told of each bit that a page sets for the first time.
type waypointNews func(scene string, waypoint int, saved bool)

// merge adds the pages that changed. It ignores those past a bound.
func (w waypoints) merge(pages []*messages.WaypointPage, tell waypointNews) {
	for _, page := range pages {
		scene, i := w.sceneOf(page), int(page.GetIndex())
		if scene == nil {
			continue
		}
		unlocked := page.GetUnlocked() | page.GetSaved()
		for n := range setBits(i, unlocked&^scene.unlocked[i]) {
			tell(page.GetScene(), n, false)
		}
		for n := range setBits(i, page.GetSaved()&^scene.saved[i]) {
			tell(page.GetScene(), n, true)
		}
		scene.unlocked[i] |= unlocked
		scene.saved[i] |= page.GetSaved()
	}
}

// replace takes all the pages of a character. An unsaved bit that they lack was lost in a crash.
// A saved bit is never taken back, so none is told twice.
func (w waypoints) replace(pages []*messages.WaypointPage, tell waypointNews) {
	w.merge(pages, tell)
	for _, scene := range w {
		scene.unlocked = scene.saved
	}
	w.merge(pages, func(string, int, bool) {})
}

func (w waypoints) sceneOf(page *messages.WaypointPage) *sceneWaypoints {
	if page.GetIndex() >= waypoint.MaxPages {
		return nil
	}
	if w[page.GetScene()] == nil && len(w) < maxScenes {
		w[page.GetScene()] = new(sceneWaypoints)
	}
	return w[page.GetScene()]
}

// list returns a scene's waypoints in rising order.
func (w waypoints) list(name string) (unlocked, saved []int) {
	scene := w[name]
	if scene == nil {
		return nil, nil
	}
	for i := range waypoint.MaxPages {
		for n := range setBits(i, scene.unlocked[i]) {
			unlocked = append(unlocked, n)
		}
		for n := range setBits(i, scene.saved[i]) {
			saved = append(saved, n)
		}
	}
	return unlocked, saved
}

// setBits yields the waypoints of one page's word.
func setBits(page int, word uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; word != 0; word &= word - 1 {
			if !yield(page*waypoint.BitsPerPage + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}
