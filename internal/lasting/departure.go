package lasting

import (
	"time"

	"github.com/waystone-engine/waystone/internal/clustered"
)

// departure is how far an actor has come in stopping as planned, whether to move or because it is idle.
type departure struct {
	stage  stage
	reason Reason
	since  time.Time
	// version is the save that ends the stage, once it has been asked for.
	version uint64
	// slowness is how long the ordinary save took. The last one is given that much longer, twice over,
	// since it may wait behind another. Otherwise no actor could leave while the database is slow.
	slowness time.Duration
}

type stage int

const (
	staying stage = iota
	// preparing: the actor serves on, and shows by an ordinary save that the database is there.
	preparing
	// holding: the node queues new mail, and the actor takes what came before.
	holding
	// frozen: the actor changes nothing, and waits for its last save.
	frozen
)

func (d *departure) begin(reason Reason, now time.Time) {
	if d.stage == staying {
		*d = departure{stage: preparing, since: now}
	}
	d.reason = reason
}

func (d *departure) hold(lease clustered.Lease) {
	d.stage, d.version = holding, 0
	lease.Hold()
}

func (d *departure) held(now time.Time) {
	if d.stage == holding {
		d.stage, d.since = frozen, now
	}
}

func (d *departure) cancel(lease clustered.Lease) {
	*d = departure{}
	lease.Resume()
}

// restart forgets the saves of a state that is being dropped.
func (d *departure) restart(lease clustered.Lease) {
	if d.version = 0; d.stage > preparing {
		d.cancel(lease)
	}
}

// depart moves the actor towards stopping, if it is idle or has been asked to go.
func (h *Host) depart() time.Time {
	switch d := &h.departure; d.stage {
	case staying:
		return h.watchIdle()
	case preparing:
		return h.prepare(d)
	case frozen:
		return h.finish(d)
	default:
		return time.Time{}
	}
}

func (h *Host) busy() bool {
	return h.body.Busy() || !h.body.Settled() || h.posts.unsaved > 0 || h.posts.busy() || len(h.ledger.waiting) > 0 || h.outgoing.busy() || len(h.asks) > 0
}

func (h *Host) watchIdle() time.Time {
	if h.busy() {
		h.idleSince = time.Time{}
		return time.Time{}
	}
	if h.idleSince.IsZero() {
		h.idleSince = h.now
	}
	if at := h.idleSince.Add(h.spec.IdleAfter); h.now.Before(at) {
		return at
	}
	h.departure.begin(Idle, h.now)
	h.departure.hold(h.lease)
	return time.Time{}
}

func (h *Host) prepare(d *departure) time.Time {
	if d.version == 0 {
		d.version = h.Save()
	}
	lastAnswer, deadline := d.since.Add(workTimeout), d.since.Add(handOverPatience)
	switch {
	case h.Committed() >= d.version && h.body.Settled() && (len(h.asks) == 0 || Passed(lastAnswer, h.now)):
		d.slowness = h.saves.took
		d.hold(h.lease)
	case Passed(deadline, h.now):
		h.Warn("staying on this node, because the database does not confirm a save")
		d.cancel(h.lease)
	case h.now.Before(lastAnswer):
		return lastAnswer
	default:
		return deadline
	}
	return time.Time{}
}

func (h *Host) finish(d *departure) time.Time {
	deadline := d.since.Add(maxFreeze + 2*d.slowness)
	switch {
	case d.version == 0 && d.reason == Idle && h.busy():
		d.cancel(h.lease) // Mail came just before the hold.
		return h.now
	case d.version != 0 && h.Committed() >= d.version:
		h.end()
		h.lease.Release()
		return time.Time{}
	case Passed(deadline, h.now):
		h.Warn("serving again, because the database does not confirm the last save")
		d.cancel(h.lease)
		h.Save() // The last save may yet commit, and must not stand as a planned stop.
		return h.now
	case d.version == 0 && h.body.Settled():
		h.failAsks("the actor moved to another node before the answer came")
		d.version = h.Save()
	}
	return deadline
}

// Frozen reports whether the actor is waiting for its last save. Its body must then change nothing that is saved.
func (h *Host) Frozen() bool { return h.departure.stage == frozen }
