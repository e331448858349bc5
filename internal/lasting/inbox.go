package lasting

import (
	"strconv"
	"time"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/messages"
)

// fetchPosts keeps one fetch or strike in flight while there is a reason for one.
//
// A fetch starts only when every post of the one before is consumed in the database or parked, so
// it never returns a post that has already taken effect.
func (h *Host) fetchPosts() time.Time {
	p := &h.posts
	if Passed(p.nextDue, h.now) {
		p.wanted, p.nextDue = true, time.Time{}
	}
	if h.Frozen() {
		return time.Time{}
	}
	if p.number == 0 {
		if len(p.strikes) == 0 && (!p.wanted || h.Committed() < p.fetchAfter || h.shortOfRoom()) {
			return p.nextDue
		}
		p.number, p.retry = h.nextRequest(), Retry{}
		p.wanted = p.wanted && len(p.strikes) > 0
	}
	if p.retry.Due(h.now) {
		request := &messages.StoreRequest{Number: p.number}
		if len(p.strikes) > 0 {
			request.Body = &messages.StoreRequest_Strike{Strike: p.strikes[0]}
		} else {
			types := h.body.Script().Kind.Types(messages.CallKind_CALL_KIND_POST, messages.CallKind_CALL_KIND_RETURNED)
			request.Body = &messages.StoreRequest_FetchPosts{FetchPosts: &messages.FetchPosts{Actor: h.Name(), Types: types, NowMs: h.now.UnixMilli()}}
		}
		h.request(request, &p.retry)
	}
	return p.retry.At()
}

// shortOfRoom reports whether a post's handler might fail only because earlier posts are unsaved.
func (h *Host) shortOfRoom() bool {
	room := h.posts.room()
	return room.Posts < maxUnsavedPosts/2 || room.Bytes < maxUnsavedPostBytes/2
}

func (h *Host) postsAnswered(reply *messages.StoreReply) {
	p := &h.posts
	if p.number == 0 || reply.GetNumber() != p.number {
		return
	}
	p.number = 0
	if len(p.strikes) > 0 {
		h.struck(p.strikes[0], reply)
		p.strikes = p.strikes[1:]
		return
	}
	batch := reply.GetPosts()
	if due := batch.GetNextDueMs(); due != 0 {
		p.nextDue = Earliest(p.nextDue, time.UnixMilli(due))
	}
	taken := false
	for _, post := range batch.GetPosts() {
		if h.Frozen() || h.shortOfRoom() {
			p.wanted = true
			return
		}
		taken = h.takePost(post) || taken
	}
	p.wanted = p.wanted || batch.GetMore() && taken
}

// takePost runs a post, and reports whether it will be gone from the next fetch.
func (h *Host) takePost(post *messages.Post) bool {
	p, id := &h.posts, post.GetId()
	call := &messages.Call{Kind: messages.CallKind_CALL_KIND_POST, Sender: id.GetSender(), Payload: post.GetPayload(), Error: post.GetReturned()}
	if post.GetReturned() != "" {
		call.Kind = messages.CallKind_CALL_KIND_RETURNED
	}
	if h.body.Script().Kind.Handler(call.GetKind(), post.GetPayload().GetType()) == nil {
		return false // It waits for a newer node.
	}
	key := post.GetTimer()
	if key != "" && p.timers[key] != id.GetNumber() {
		p.fetchAfter = h.Save() // It was cancelled, and that save or an earlier one deletes it.
		return true
	}
	delete(p.timers, key)
	h.runningPost = post
	_, err := h.call(call)
	h.runningPost = nil
	if err != nil && !h.sendBack(post, script.Reason(err.Error())) {
		if key != "" {
			p.timers[key] = id.GetNumber()
		}
		p.strikes = append(p.strikes, &messages.Strike{Id: id, Epoch: h.epoch, Park: true, Reason: script.Reason("refused: " + err.Error())})
		return true
	}
	p.consumed, p.fetchAfter = append(p.consumed, id), h.Save()
	return true
}

// sendBack returns a refused post, if its sender has a handler for that.
func (h *Host) sendBack(post *messages.Post, reason string) bool {
	sender := post.GetId().GetSender()
	kind, err := h.spec.Game.KindOf(sender)
	if err != nil || post.GetReturned() != "" || kind.Handler(messages.CallKind_CALL_KIND_RETURNED, post.GetPayload().GetType()) == nil {
		return false
	}
	h.Post(&messages.Post{Recipient: sender, Payload: post.GetPayload(), Returned: reason})
	return true
}

// blame returns the strike for the post whose handler has just panicked, if it was a post's.
func (h *Host) blame(reason string) *messages.Strike {
	if h.runningPost == nil {
		return nil
	}
	return &messages.Strike{Id: h.runningPost.GetId(), Epoch: h.epoch, Reason: script.Reason("panic: " + reason)}
}

func (s *shell) struck(strike *messages.Strike, reply *messages.StoreReply) {
	if !reply.GetPostChanged().GetChanged() {
		return
	}
	sender, number := strike.GetId().GetSender(), strconv.FormatUint(strike.GetId().GetNumber(), 10)
	s.logger.Error("post parked: mend its handler, then retry it", "sender", sender, "number", number, "reason", strike.GetReason())
	s.spec.Stats.Events.Announce(stats.PostParked,
		stats.Fields{"actor": s.lease.Name(), "sender": sender, "number": number, "reason": strike.GetReason()})
}
