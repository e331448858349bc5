package lasting

import (
	"time"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// posts is an actor's side of the posts table. What it sends and consumes goes into its next save.
type posts struct {
	last   uint64
	timers map[string]uint64

	sent     []*messages.Post
	consumed []*messages.PostID
	// unsaved and unsavedBytes count the save in flight too.
	unsaved, unsavedBytes int

	// wanted says that a fetch may find something. nextDue is when it will.
	wanted  bool
	nextDue time.Time
	// fetchAfter is the save that consumes the last fetch. Until it commits, a fetch would return the same posts.
	fetchAfter uint64
	// strikes go before the next fetch, for the same reason.
	strikes []*messages.Strike

	// number is that of the fetch or strike in flight.
	number uint64
	retry  Retry
}

func (p *posts) room() script.Room {
	return script.Room{Posts: maxUnsavedPosts - p.unsaved, Bytes: maxUnsavedPostBytes - p.unsavedBytes, Timers: maxTimers - len(p.timers)}
}

func (p *posts) busy() bool { return p.wanted || p.number != 0 || len(p.strikes) > 0 }

func (p *posts) send(sender string, post *messages.Post) {
	p.last++
	post.Id = &messages.PostID{Sender: sender, Number: p.last}
	p.sent = append(p.sent, post)
	p.unsaved, p.unsavedBytes = p.unsaved+1, p.unsavedBytes+len(post.GetPayload().GetData())
	if key := post.GetTimer(); key != "" {
		p.cancel(sender, key)
		if p.timers == nil {
			p.timers = map[string]uint64{}
		}
		p.timers[key] = p.last
	}
}

// cancel consumes a timer's post without running it.
func (p *posts) cancel(self, key string) (found bool) {
	number, found := p.timers[key]
	if found {
		delete(p.timers, key)
		p.consumed = append(p.consumed, &messages.PostID{Sender: self, Number: number})
	}
	return found
}

func (p *posts) capture() (sent []*messages.Post, consumed []*messages.PostID) {
	sent, consumed, p.sent, p.consumed = p.sent, p.consumed, nil, nil
	return sent, consumed
}

// Post sends a post of the framework's own.
func (h *Host) Post(post *messages.Post) {
	h.posts.send(h.Name(), post)
	h.Save()
}

// CancelTimers removes all of the actor's timers.
func (h *Host) CancelTimers() {
	for key := range h.posts.timers {
		h.posts.cancel(h.Name(), key)
	}
}

// postsSaved wakes the recipients of posts that now exist.
func (h *Host) postsSaved(save *messages.Save) {
	woken := map[string]bool{}
	for _, post := range save.GetSent() {
		h.posts.unsaved--
		h.posts.unsavedBytes -= len(post.GetPayload().GetData())
		if due := post.GetDueMs(); due != 0 {
			h.posts.nextDue = Earliest(h.posts.nextDue, time.UnixMilli(due))
		} else if !woken[post.GetRecipient()] {
			woken[post.GetRecipient()] = true
			h.Send(post.GetRecipient(), &messages.Wake{})
		}
	}
}
