package lasting

import (
	"maps"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// saves tracks an actor's saves. One is in flight at a time, and is repeated unchanged until the
// store answers, so the store can tell a repeat by its version.
type saves struct {
	issued, committed uint64
	// dueAt is when the next save must start. It is zero while nothing has changed.
	dueAt   time.Time
	started time.Time
	// took is how long the last one needed to be confirmed.
	took time.Duration

	flight *messages.Save
	// number is that of the flight's request. It is 0 while the record is being encoded.
	number uint64
	retry  Retry
}

// encoded brings a save's record back from the goroutine that encoded it.
type encoded struct {
	save   *messages.Save
	record []byte
	err    error
}

func (encoded) Essential() {}

// Save asks for a save now, and returns the version that will hold all that has changed so far.
func (h *Host) Save() (version uint64) {
	h.saves.dueAt = Earliest(h.saves.dueAt, h.now)
	return h.saves.issued + 1
}

// Touch says that something has changed which can wait for the usual save.
func (h *Host) Touch() {
	if h.spec.SaveAfter > 0 && h.saves.dueAt.IsZero() {
		h.saves.dueAt = h.now.Add(h.spec.SaveAfter)
	}
}

// Committed is the newest version that the database has confirmed.
func (h *Host) Committed() uint64 { return h.saves.committed }

func (h *Host) save() time.Time {
	s := &h.saves
	if s.flight != nil {
		if s.number == 0 {
			return time.Time{}
		}
		if s.retry.Due(h.now) {
			h.request(&messages.StoreRequest{Number: s.number, Body: &messages.StoreRequest_Save{Save: s.flight}}, &s.retry)
		}
		return s.retry.At()
	}
	at := s.dueAt
	if gap := s.started.Add(h.spec.SaveGap); !at.IsZero() && at.Before(gap) && h.departure.stage == staying {
		at = gap
	}
	if !Passed(at, h.now) {
		return at
	}
	h.capture()
	return time.Time{}
}

// capture copies the actor between two messages, and has the copy encoded off the actor.
func (h *Host) capture() {
	s, script := &h.saves, h.body.Script()
	h.Flush()
	state, err := script.Capture()
	if err != nil {
		panic(err) // Only a tick can leave the state unfit to save. Going back beats never saving again.
	}
	save := &messages.Save{Actor: h.Name(), Epoch: h.epoch, Version: s.issued + 1, SchemaVersion: script.Kind.Version}
	record := &messages.Record{Script: state, Callers: h.ledger.capture(h.now), Timers: maps.Clone(h.posts.timers)}
	save.Sent, save.Consumed = h.posts.capture()
	reason := Running
	if h.Frozen() && h.departure.version == save.GetVersion() {
		reason, record.Handover = h.departure.reason, h.handover()
	}
	finish := h.body.Capture(save, record, reason)
	*s = saves{issued: save.GetVersion(), committed: s.committed, started: h.now, took: s.took, flight: save}

	root, self := h.ctx.ActorSystem().Root, h.ctx.Self()
	go func() {
		if finish != nil {
			finish()
		}
		data, err := proto.Marshal(record)
		root.Send(self, encoded{save, data, err})
	}()
}

func (h *Host) handover() *messages.Handover {
	handover := &messages.Handover{Epoch: h.epoch, Run: h.run}
	if since := h.now.Sub(h.recovered); !h.recovered.IsZero() && since < callerLife {
		handover.RecoveredMs = uint64(since.Milliseconds()) + 1
	}
	h.outgoing.capture(handover, h.Name(), h.run)
	h.incoming.capture(handover, h.now)
	return handover
}

func (h *Host) sendSave(msg encoded) {
	if msg.save != h.saves.flight {
		return
	}
	if msg.err != nil {
		panic(msg.err)
	}
	msg.save.Record, h.saves.number = msg.record, h.nextRequest()
}

func (h *Host) saved(reply *messages.StoreReply) {
	save := h.saves.flight
	if save == nil || h.saves.number == 0 || reply.GetNumber() != h.saves.number {
		return
	}
	switch reply.GetSaved().GetOutcome() {
	case messages.SaveOutcome_SAVE_OUTCOME_COMMITTED:
		h.saves.flight, h.saves.committed, h.saves.took = nil, save.GetVersion(), h.now.Sub(h.saves.started)
		h.spec.Stats.Confirmations.WithLabelValues("state").Observe(h.saves.took.Seconds())
		h.postsSaved(save)
		h.answerLasting()
		if save.GetReadCharacter() != "" {
			h.body.Receive(reply.GetSaved())
		}
	case messages.SaveOutcome_SAVE_OUTCOME_FENCED:
		h.reportRefusal("the actor has a newer owner")
		h.end()
		h.lease.Abandon()
	default:
		h.reportRefusal("a post that it consumed was gone")
		h.reload(nil)
	}
}

func (h *Host) reportRefusal(reason string) {
	h.logger.Warn("save refused: dropping what is unsaved", "reason", reason, "epoch", h.epoch)
	h.spec.Stats.SavesRefused.Inc()
	h.spec.Stats.Events.Announce(stats.SaveRefused, stats.Fields{"actor": h.Name(), "reason": reason})
}
