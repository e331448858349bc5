package character

import (
	"maps"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
)

// waypoints is a mask for each scene, and the write that is to make them clean.
type waypoints struct {
	masks map[string]*waypoint.Mask
	// dirtySince is zero while every bit is confirmed.
	dirtySince time.Time
	sent       time.Time
	retry      lasting.Retry
	// reread has the next save read the pages.
	reread bool
}

func (w *waypoints) mask(scene string) *waypoint.Mask {
	if w.masks[scene] == nil {
		if w.masks == nil {
			w.masks = map[string]*waypoint.Mask{}
		}
		w.masks[scene] = &waypoint.Mask{}
	}
	return w.masks[scene]
}

// restore takes in what the database holds, and returns the pages that changed.
func (w *waypoints) restore(pages []*messages.Page) (changed []*messages.WaypointPage) {
	for _, page := range pages {
		mask, index := w.mask(page.GetScene()), int(page.GetIndex())
		before := mask.Persisted(index)
		if mask.Restore(index, page.GetBits()); mask.Persisted(index) != before {
			changed = append(changed, messages.PageOf(mask, page.GetScene(), index))
		}
	}
	return changed
}

// pages lists the pages of the scenes that the game still has. Those of others stay in the database.
func (w *waypoints) pages(game *script.Game) (pages []*messages.WaypointPage) {
	for _, scene := range slices.Sorted(maps.Keys(w.masks)) {
		if game.Scenes[scene] != nil {
			pages = messages.AppendPages(pages, w.masks[scene], scene)
		}
	}
	return pages
}

func (w *waypoints) dirty() (pages []*messages.Page) {
	for scene, mask := range w.masks {
		pages = messages.AppendDirtyPages(pages, mask, scene)
	}
	return pages
}

// add ORs pages in, and returns those that changed.
func (w *waypoints) add(pages []*messages.Page, now time.Time) (changed []*messages.WaypointPage) {
	for _, page := range pages {
		mask := w.mask(page.GetScene())
		if messages.MergePage(mask, &messages.WaypointPage{Index: page.GetIndex(), Unlocked: page.GetBits()}) {
			changed = append(changed, messages.PageOf(mask, page.GetScene(), int(page.GetIndex())))
			w.dirtySince = lasting.Earliest(w.dirtySince, now)
		}
	}
	return changed
}

// confirm marks as persisted exactly the bits that were written, and returns the pages that changed.
func (w *waypoints) confirm(written []*messages.Page) (changed []*messages.WaypointPage) {
	for _, page := range written {
		mask, index := w.mask(page.GetScene()), int(page.GetIndex())
		before := mask.Persisted(index)
		if mask.MarkPersisted(index, page.GetBits()); mask.Persisted(index) != before {
			changed = append(changed, messages.PageOf(mask, page.GetScene(), index))
		}
	}
	return changed
}

func (c *character) unlock(unlock *messages.Unlock) {
	if !c.addPages(unlock.GetPages()) {
		c.tellShardOfWaypoints(unlock.GetShard()) // It repeats itself, so it has missed the news.
	}
}

func (c *character) addPages(pages []*messages.Page) (changed bool) {
	if !c.exists {
		return false
	}
	added := c.waypoints.add(pages, c.host.Now())
	if len(added) > 0 {
		c.waypointsChanged(added)
	}
	return len(added) > 0
}

func (c *character) pagesWritten(written *messages.PagesWritten) {
	w, now := &c.waypoints, c.host.Now()
	confirmed := w.confirm(written.GetPages())
	if len(confirmed) == 0 {
		return
	}
	c.host.Env().Stats.Confirmations.WithLabelValues("pages").Observe(now.Sub(w.sent).Seconds())
	w.retry, w.sent, w.dirtySince = lasting.Retry{}, time.Time{}, w.sent
	c.pagesSaved(confirmed)
}

// saveAndReadPages follows a client's arrival. Pages are not fenced, so an older owner may have written
// some since this one loaded, and told that client that they are saved.
func (c *character) saveAndReadPages() {
	c.waypoints.reread, c.session.takenOver = true, false
	c.host.Save()
}

func (c *character) pagesRead(pages []*messages.Page) {
	found := slices.DeleteFunc(c.waypoints.restore(pages), func(page *messages.WaypointPage) bool { return c.game.Scenes[page.GetScene()] == nil })
	if len(found) > 0 {
		c.stream.updateSpawn(c.waypoints.pages(c.game))
		c.pagesSaved(found)
	}
}

func (c *character) pagesSaved(pages []*messages.WaypointPage) {
	if w := &c.waypoints; len(w.dirty()) == 0 {
		w.retry, w.sent, w.dirtySince = lasting.Retry{}, time.Time{}, time.Time{}
	}
	c.waypointsChanged(pages)
	if c.record.GetPresent() {
		c.tellShardOfWaypoints(c.record.GetShard())
	}
}

func (c *character) waypointsChanged(pages []*messages.WaypointPage) {
	c.host.Env().Stats.Dirty.Set(c.id, len(c.waypoints.dirty()), c.waypoints.dirtySince)
	c.deliver(&messages.Delivery{Body: &messages.Delivery_Waypoints{Waypoints: &messages.Waypoints{Pages: pages}}})
}

func (c *character) scenePages(shard string) []*messages.WaypointPage {
	scene, _ := script.Split(shard)
	return messages.AppendPages(nil, c.waypoints.mask(scene), scene)
}

func (c *character) tellShardOfWaypoints(shard string) {
	c.host.Send(shardAddress(shard), &messages.Unlocked{Character: c.id, Pages: c.scenePages(shard)})
}

// publishDirtyPages keeps one write in flight while anything is dirty. Bits that are set meanwhile
// go with the next one.
func (c *character) publishDirtyPages() time.Time {
	w, now := &c.waypoints, c.host.Now()
	if w.dirtySince.IsZero() {
		return time.Time{}
	}
	if w.retry.Due(now) {
		w.sent = lasting.Earliest(w.sent, now)
		c.host.WritePages(&messages.WritePages{Character: c.id, Pages: w.dirty()}, &w.retry)
	}
	return w.retry.At()
}
