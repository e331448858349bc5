package character

import (
	"time"

	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// visit is how far the character has come in taking the place that its record names.
//
// A move to another shard is saved first, then the old shard confirms the Leave, and only then
// does the character Enter the new one. So it acts in one shard at a time, whatever crashes.
type visit struct {
	// place is what the shard last confirmed.
	place *messages.Place
	// confirmed is false while the shard must be asked, again.
	confirmed bool
	// saved is the save that holds the visit's number.
	saved uint64
	// exchange paces Leave and Enter, and seat paces FindSeat.
	exchange, seat lasting.Retry
	// full is the instance that last had no room.
	full string
	// origin is the visit before this one.
	origin *messages.Check
}

func shardAddress(shard string) string { return messages.KindShard + "/" + shard }

func (c *character) travel(travel *messages.Travel) {
	record := c.record
	if visit := travel.GetVisit(); !c.exists || visit != 0 && visit != record.GetVisit() {
		return
	}
	record.Travel, c.visit.seat, c.visit.full = travel, lasting.Retry{}, ""
	scene, instance := script.Split(record.GetShard())
	if record.GetPresent() && travel.GetScene() == scene && (travel.GetInstance() == instance || travel.GetInstance() == "" && messages.IsNumbered(instance)) {
		record.Travel = nil
	}
	c.host.Touch()
}

// destination is where the character is to go next, and which instance it would like.
func (c *character) destination() (scene, instance, prefer string) {
	if travel := c.record.GetTravel(); c.game.Scenes[travel.GetScene()] != nil {
		return travel.GetScene(), travel.GetInstance(), ""
	}
	last, instance, err := c.game.SceneOf(c.record.GetShard())
	switch {
	case err != nil || last.Disposable:
		return c.game.Start.Public.GetName(), "", ""
	case !messages.IsNumbered(instance):
		return last.Public.GetName(), instance, ""
	default:
		return last.Public.GetName(), "", instance
	}
}

func (c *character) wantsSeat() bool {
	return c.online() && c.record.GetLeaving() == nil && (c.record.GetTravel() != nil || !c.record.GetPresent())
}

func (c *character) takePlace() (next time.Time) {
	v, record, now := &c.visit, c.record, c.host.Now()
	if _, _, err := c.game.SceneOf(record.GetShard()); err != nil {
		record.Present = false // The game no longer has the scene.
	}
	if _, _, err := c.game.SceneOf(record.GetLeaving().GetShard()); err != nil {
		record.Leaving = nil
	}
	if !c.online() && record.GetPresent() && record.GetLeaving() == nil {
		c.endVisit()
		c.host.Touch()
	}
	if c.wantsSeat() {
		next = c.findSeat()
	}
	if c.host.Committed() < v.saved || record.GetLeaving() == nil && (v.confirmed || !record.GetPresent()) {
		return next
	}
	if v.exchange.Due(now) {
		c.leaveOrEnter()
	}
	return lasting.Earliest(next, v.exchange.At())
}

func (c *character) findSeat() time.Time {
	scene, instance, prefer := c.destination()
	if instance != "" {
		c.beginVisit(scene, instance)
		return time.Time{}
	}
	if c.visit.seat.Due(c.host.Now()) {
		c.host.Send(messages.KindDirector+"/"+scene, &messages.FindSeat{Character: c.id, Prefer: prefer, Full: c.visit.full})
	}
	return c.visit.seat.At()
}

func (c *character) seated(seat *messages.Seat) {
	if scene, instance, _ := c.destination(); c.wantsSeat() && scene == seat.GetScene() && instance == "" {
		c.beginVisit(scene, seat.GetInstance())
	}
}

func (c *character) endVisit() {
	record := c.record
	record.Leaving, record.Present = &messages.Check{Shard: record.GetShard(), Visit: record.GetVisit()}, false
	c.visit.origin, c.visit.exchange = record.GetLeaving(), lasting.Retry{}
}

func (c *character) beginVisit(scene, instance string) {
	record := c.record
	if record.GetPresent() {
		c.endVisit()
	}
	if last, _ := script.Split(record.GetShard()); last != scene || record.GetTravel() != nil && c.visit.full == "" {
		record.Position = nil
	}
	record.Shard, record.Visit, record.Present, record.Travel = scene+"/"+instance, record.GetVisit()+1, true, nil
	c.visit = visit{place: c.visit.place, origin: c.visit.origin, saved: c.host.Save()}
}

func (c *character) leaveOrEnter() {
	record := c.record
	if leaving := record.GetLeaving(); leaving != nil {
		c.visit.place = nil
		c.host.Send(shardAddress(leaving.GetShard()), &messages.Leave{Character: c.id, Visit: leaving.GetVisit()})
		return
	}
	sheet, _ := c.script.Encoded() // No handler can leave a sheet that cannot be encoded.
	c.host.Send(shardAddress(record.GetShard()), &messages.Enter{
		Character: c.id, Visit: record.GetVisit(), Login: record.GetLogin(), Sheet: sheet,
		Pages: c.scenePages(record.GetShard()), Position: record.GetPosition(),
	})
}

func (c *character) left(left *messages.Left) {
	c.addPages(left.GetPages())
	record := c.record
	if leaving := record.GetLeaving(); leaving.GetShard() != left.GetShard() || leaving.GetVisit() != left.GetVisit() {
		return
	}
	if !record.GetPresent() && left.GetPosition() != nil {
		record.Position = left.GetPosition()
	}
	record.Leaving, c.visit.exchange = nil, lasting.Retry{}
	c.host.Save()
}

func (c *character) entered(entered *messages.Entered) {
	v, record, place := &c.visit, c.record, entered.GetPlace()
	switch {
	case !record.GetPresent() || place.GetShard() != record.GetShard() || place.GetVisit() != record.GetVisit():
	case entered.GetFull():
		c.turnedAway()
	case entered.GetOver():
		record.Present, v.place = false, nil
	case place.GetRun() >= v.place.GetRun():
		v.place, v.confirmed, c.session.owed = place, true, true
	}
}

// turnedAway finds another shard of the scene, or if the game asked for this very one, goes to the first scene.
func (c *character) turnedAway() {
	record := c.record
	c.endVisit() // A repeat of the Enter may yet find room.
	scene, instance := script.Split(record.GetShard())
	if c.visit.full = instance; !messages.IsNumbered(instance) {
		scene = c.game.Start.Public.GetName()
	}
	if record.GetTravel() == nil {
		record.Travel = &messages.Travel{Scene: scene}
	}
}

// doubtPlace asks the shard again, which also starts it if its node is gone.
func (c *character) doubtPlace() { c.visit.confirmed, c.visit.exchange = false, lasting.Retry{} }

func (c *character) check(check *messages.Check) {
	record := c.record
	switch {
	case record.GetPresent() && check.GetShard() == record.GetShard() && check.GetVisit() == record.GetVisit():
		c.doubtPlace()
	case check.GetVisit() == record.GetLeaving().GetVisit(): // Its Leave goes out once the move is saved.
	default:
		c.host.Send(shardAddress(check.GetShard()), &messages.Leave{Character: c.id, Visit: check.GetVisit()})
	}
}

// shardOfVisit names the shard of the current visit or the one before, which may hold a command's result.
func (c *character) shardOfVisit(visit uint64) string {
	switch visit {
	case c.record.GetVisit():
		return c.record.GetShard()
	case c.visit.origin.GetVisit():
		return c.visit.origin.GetShard()
	}
	return ""
}
