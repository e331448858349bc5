package lasting

import (
	"maps"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// outgoing holds the notices that an actor has sent until each recipient confirms them.
//
// All share one count, and a batch names the unconfirmed notice before it. So the sender keeps
// nothing for a recipient that has confirmed all.
type outgoing struct {
	last   uint64
	queues map[string]*noticeQueue
	bytes  int
	// fresh names the queues that have unsent notices.
	fresh    []string
	repeatAt time.Time
}

type noticeQueue struct {
	notices []*messages.Notice
	sent    int
	bytes   int
	retry   Retry
	// heard is when the recipient last confirmed anything, or the queue began.
	heard time.Time
}

func noticeSize(notice *messages.Notice) int { return entryBytes + len(notice.GetEvent().GetPayload()) }

func (o *outgoing) busy() bool { return len(o.queues) > 0 }

func (o *outgoing) add(to string, notice *messages.Notice, now time.Time) bool {
	q, size := o.queues[to], noticeSize(notice)
	if q == nil {
		q = &noticeQueue{heard: now}
	}
	if len(q.notices) >= maxNotices || q.bytes+size > maxNoticeBytes || o.bytes+size > maxAllNoticeBytes {
		return false
	}
	if o.queues == nil {
		o.queues = map[string]*noticeQueue{}
	}
	if q.sent == len(q.notices) {
		o.fresh = append(o.fresh, to)
	}
	o.queues[to], q.notices, q.bytes, o.bytes = q, append(q.notices, notice), q.bytes+size, o.bytes+size
	return true
}

func (o *outgoing) confirm(noticed *messages.Noticed, stream uint64, now time.Time) {
	q := o.queues[noticed.GetRecipient()]
	if q == nil || noticed.GetCursor().GetStream() != stream {
		return
	}
	for len(q.notices) > 0 && q.notices[0].GetSeq() <= noticed.GetCursor().GetSeq() {
		size := noticeSize(q.notices[0])
		q.notices, q.sent, q.bytes, o.bytes = q.notices[1:], max(q.sent-1, 0), q.bytes-size, o.bytes-size
		q.heard, q.retry = now, Retry{at: now.Add(firstRetry)}
	}
	if len(q.notices) == 0 {
		delete(o.queues, noticed.GetRecipient())
	}
}

// batch returns the notices from an index on, and counts them as sent.
func (q *noticeQueue) batch(sender, recipient string, stream uint64, from int) *messages.Notices {
	batch := &messages.Notices{Sender: sender, Recipient: recipient, Stream: stream, Notices: slices.Clone(q.notices[from:])}
	if q.sent = len(q.notices); from > 0 {
		batch.After = q.notices[from-1].GetSeq()
	}
	return batch
}

func (o *outgoing) capture(handover *messages.Handover, sender string, stream uint64) {
	handover.LastNotice = o.last
	for to, q := range o.queues {
		handover.Unconfirmed = append(handover.Unconfirmed, q.batch(sender, to, stream, 0))
	}
}

func (o *outgoing) restore(handover *messages.Handover, now time.Time) {
	o.last = handover.GetLastNotice()
	for _, batch := range handover.GetUnconfirmed() {
		for _, notice := range batch.GetNotices() {
			o.add(batch.GetRecipient(), notice, now)
		}
	}
}

// incoming remembers the last notice taken from each recent sender.
type incoming map[string]heard

type heard struct {
	stream, seq uint64
	at          time.Time
}

// prune forgets senders that have stopped repeating whatever they sent.
func (in incoming) prune(now time.Time) {
	maps.DeleteFunc(in, func(_ string, h heard) bool { return now.Sub(h.at) > 2*noticeLife })
}

func (in incoming) capture(handover *messages.Handover, now time.Time) {
	handover.Noticed = map[string]*messages.Cursor{}
	for sender, h := range in {
		if now.Sub(h.at) <= noticeLife/4 { // Any other would have repeated itself by now.
			handover.Noticed[sender] = &messages.Cursor{Stream: h.stream, Seq: h.seq}
		}
	}
}

func (in *incoming) restore(handover *messages.Handover, now time.Time) {
	for sender, cursor := range handover.GetNoticed() {
		in.set(sender, heard{cursor.GetStream(), cursor.GetSeq(), now})
	}
}

func (in *incoming) set(sender string, h heard) {
	if *in == nil {
		*in = incoming{}
	}
	(*in)[sender] = h
}

// Notify sends a notice, which arrives once and in order unless either actor crashes.
func (h *Host) Notify(to string, notice *messages.Notice) {
	if to == h.Name() {
		h.body.Notice(notice)
		return
	}
	h.outgoing.last++
	if notice.Seq = h.outgoing.last; !h.outgoing.add(to, notice, h.now) {
		h.countDrop("events_waiting")
		h.Warn("dropping events, because their recipient does not take them", "recipient", to)
	}
}

func (h *Host) sendNotices() time.Time {
	o := &h.outgoing
	for _, to := range o.fresh {
		if q := o.queues[to]; q != nil && q.sent < len(q.notices) {
			if q.sent == 0 {
				q.retry.Due(h.now)
			}
			o.repeatAt = Earliest(o.repeatAt, q.retry.At())
			h.Send(to, q.batch(h.Name(), to, h.run, q.sent))
		}
	}
	if o.fresh = o.fresh[:0]; !Passed(o.repeatAt, h.now) {
		return o.repeatAt
	}
	o.repeatAt = time.Time{}
	for to, q := range o.queues {
		if h.now.Sub(q.heard) > noticeLife {
			h.countDrop("events_expired")
			o.bytes -= q.bytes
			delete(o.queues, to)
			continue
		}
		if q.retry.Due(h.now) {
			h.Send(to, q.batch(h.Name(), to, h.run, 0))
		}
		o.repeatAt = Earliest(o.repeatAt, q.retry.At())
	}
	return o.repeatAt
}

func (h *Host) takeNotices(batch *messages.Notices) {
	last, known := h.incoming[batch.GetSender()]
	if !known && len(h.incoming)%64 == 63 {
		h.incoming.prune(h.now)
	}
	if batch.GetStream() > last.stream {
		last = heard{stream: batch.GetStream()}
	}
	if batch.GetStream() < last.stream || batch.GetAfter() > last.seq || !known && len(h.incoming) >= maxSenders {
		return
	}
	for _, notice := range batch.GetNotices() {
		if notice.GetSeq() > last.seq {
			last.seq = notice.GetSeq()
			h.body.Notice(notice)
		}
	}
	last.at = h.now
	h.incoming.set(batch.GetSender(), last)
	h.Send(batch.GetSender(), &messages.Noticed{Recipient: h.Name(), Cursor: &messages.Cursor{Stream: last.stream, Seq: last.seq}})
}
