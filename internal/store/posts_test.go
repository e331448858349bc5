package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

func id(sender string, number uint64) *messages.PostID {
	return &messages.PostID{Sender: sender, Number: number}
}

func gifts(recipient string, numbers ...uint64) (posts []*messages.Post) {
	for _, number := range numbers {
		posts = append(posts, &messages.Post{Id: id("", number), Recipient: recipient, Payload: &messages.Payload{Type: "Gift"}})
	}
	return posts
}

func countdown(from int) (numbers []uint64) {
	for ; from > 0; from-- {
		numbers = append(numbers, uint64(from))
	}
	return numbers
}

func idsOf(posts *messages.Posts) (ids []*messages.PostID) {
	for _, post := range posts.GetPosts() {
		ids = append(ids, post.GetId())
	}
	return ids
}

// send has a new owner of the sender save some posts.
func (f *fixture) send(sender string, posts []*messages.Post) {
	f.Helper()
	loaded := f.own(sender)
	f.save(committed, &messages.Save{Actor: sender, Epoch: loaded.GetEpoch(), Version: loaded.GetVersion() + 1, Sent: posts})
}

func (f *fixture) fetch(actor string) *messages.Posts {
	f.Helper()
	return f.do(&messages.FetchPosts{Actor: actor, Types: []string{"Bill", "Gift"}, NowMs: f.now.UnixMilli()}).GetPosts()
}

// inbox checks an actor's due posts, each given as "sender#number".
func (f *fixture) inbox(actor string, want ...string) {
	f.Helper()
	var got []string
	for _, id := range idsOf(f.fetch(actor)) {
		got = append(got, fmt.Sprint(id.GetSender(), "#", id.GetNumber()))
	}
	f.equal(actor+"'s posts", got, want)
}

func aRepeatedSaveDoesNotResendAConsumedPost(f *fixture) {
	f.own("ada")
	f.own("bob")
	give := &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Sent: gifts("bob", 1)}
	take := &messages.Save{Actor: "bob", Epoch: 1, Version: 1, Consumed: []*messages.PostID{id("ada", 1)}}
	for _, result := range f.apply(give, give) {
		f.equal("outcome", result.Reply.GetSaved().GetOutcome(), committed)
	}
	f.inbox("bob", "ada#1")
	f.save(committed, take)
	f.save(committed, give)
	f.save(committed, take)
	f.inbox("bob")
}

func postsAtOrBelowTheLastNumberAreNotSentAgain(f *fixture) {
	f.send("ada", gifts("bob", 1))
	f.own("bob")
	f.save(committed, &messages.Save{Actor: "bob", Epoch: 1, Version: 1, Consumed: []*messages.PostID{id("ada", 1)}})
	f.send("ada", gifts("bob", 1, 2))
	f.inbox("bob", "ada#2")
}

func aMissingPostRefusesTheWholeSaveAndNoOther(f *fixture) {
	f.send("ada", append(gifts("bob", 1), gifts("eve", 2)...))
	f.own("bob")
	for i, wrong := range []*messages.PostID{id("ada", 3), id("ada", 2), id("ada", 1), id("bob", 1)} {
		results := f.apply(
			&messages.Save{Actor: "bob", Epoch: 1, Version: 1, Record: []byte("rich"), Sent: gifts("eve", 1), Consumed: []*messages.PostID{id("ada", 1), wrong}},
			&messages.Save{Actor: "ada", Epoch: 1, Version: uint64(2 + i)})
		f.equal("bob's save", results[0].Reply.GetSaved().GetOutcome(), missing)
		f.equal("ada's save", results[1].Reply.GetSaved().GetOutcome(), committed)
	}
	f.same(f.own("bob"), &messages.Loaded{Epoch: 2})
	f.equal("ada's version", f.own("ada").GetVersion(), uint64(5))
	f.inbox("bob", "ada#1")
	f.inbox("eve", "ada#2")
}

func aTimerCanBeCancelledInAnyState(f *fixture) {
	timers := gifts("ada", 1, 2)
	timers[0].DueMs = f.now.Add(time.Hour).UnixMilli()
	f.send("ada", timers)
	f.do(&messages.Strike{Id: id("ada", 2), Epoch: 1, Park: true})
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 2, Sent: gifts("ada", 3, 4),
		Consumed: []*messages.PostID{id("ada", 1), id("ada", 2), id("ada", 4)}})
	f.inbox("ada", "ada#3")
	f.equal("rows", f.value(`SELECT count(*) FROM posts`), "1")
	f.equal("last post", f.own("ada").GetLastPost(), uint64(4))
}

func fetchKeepsEachSendersOrderInBoundedBatches(f *fixture) {
	f.send("eve", gifts("bob", countdown(200)...))
	f.send("ada", gifts("bob", countdown(100)...))
	f.own("bob")
	last := map[string]uint64{}
	for version, size := range []int{fetchCount, 300 - fetchCount} {
		posts := f.fetch("bob")
		f.equal("posts", len(posts.GetPosts()), size)
		f.equal("more", posts.GetMore(), version == 0)
		for _, id := range idsOf(posts) {
			last[id.GetSender()]++
			f.equal("number", id.GetNumber(), last[id.GetSender()])
		}
		f.save(committed, &messages.Save{Actor: "bob", Epoch: 1, Version: uint64(version + 1), Consumed: idsOf(posts)})
	}
	f.inbox("bob")
}

func fetchIsBoundedInBytes(f *fixture) {
	posts := gifts("bob", 1, 2, 3)
	posts[0].Id, posts[0].Timer, posts[0].Returned, posts[0].DueMs, posts[0].Payload.Data = id("ada", 1), "a\x00b", "full", 5, []byte{0, 1}
	posts[1].Id, posts[1].Payload.Data = id("ada", 2), bytes.Repeat([]byte{7}, MaxPayload)
	f.send("ada", posts)
	f.same(f.fetch("bob"), &messages.Posts{Posts: posts[:2], More: true})
}

func fetchLeavesOtherTypesAndFutureTimers(f *fixture) {
	now := f.now.UnixMilli()
	posts := gifts("bob", 1, 2, 3, 4, 5)
	posts[0].Payload.Type = "Newer"
	posts[1].Payload.Type, posts[1].DueMs = "Newer", now+10
	posts[2].DueMs, posts[3].DueMs, posts[4].DueMs = now+30, now+20, now
	f.send("ada", posts)
	f.inbox("bob", "ada#5")
	f.equal("next due", f.fetch("bob").GetNextDueMs(), now+20)
	f.same(f.do(&messages.FetchPosts{Actor: "bob", NowMs: now}).GetPosts(), &messages.Posts{})

	f.now = f.now.Add(time.Second)
	f.inbox("bob", "ada#3", "ada#4", "ada#5")
	f.equal("next due", f.fetch("bob").GetNextDueMs(), int64(0))
}

func theThirdOwnersStrikeParksAPost(f *fixture) {
	f.send("ada", gifts("bob", 1, 2))
	strike := func(epoch uint64, want bool) {
		f.Helper()
		reply := f.do(&messages.Strike{Id: id("ada", 1), Epoch: epoch, Reason: "boom\x00" + strings.Repeat("é", maxReason)})
		f.equal(fmt.Sprint("parked by epoch ", epoch), reply.GetPostChanged().GetChanged(), want)
	}
	for _, epoch := range []uint64{1, 1, 1, 2, 1, 2} {
		strike(epoch, false)
	}
	strike(3, true)
	strike(3, true)
	f.inbox("bob", "ada#2")
	if parked := f.do(&messages.ListParked{}).GetPosts().GetPosts(); len(parked) != 1 || !strings.HasPrefix(parked[0].GetParked(), "boom?é") {
		f.Errorf("parked posts: %v", parked)
	}
	f.now = f.now.Add(time.Minute)
	f.backlog(Backlog{Waiting: 1, Oldest: time.Minute, Parked: 1})

	results := f.apply(&messages.RetryPost{Id: id("ada", 1)}, &messages.RetryPost{Id: id("ada", 2)})
	f.equal("woken", []string{results[0].Wake, results[1].Wake}, []string{"bob", ""})
	f.equal("found", []bool{results[0].Reply.GetPostChanged().GetChanged(), results[1].Reply.GetPostChanged().GetChanged()}, []bool{true, false})
	for _, epoch := range []uint64{3, 4, 5} {
		strike(epoch, false)
	}
	f.inbox("bob", "ada#1", "ada#2")
}

func aKeyInsertsOnePostUntilItIsPruned(f *fixture) {
	insertAfter := func(wait time.Duration, key, wake string) {
		f.Helper()
		f.now = f.now.Add(wait)
		if _, err := f.store.Prune(f.Context(), f.now); err != nil {
			f.Fatal(err)
		}
		result := f.apply(&messages.InsertPost{Key: key, Recipient: "bob", Payload: &messages.Payload{Type: "Gift"}})[0]
		f.equal("woken", result.Wake, wake)
		f.same(result.Reply.GetPostChanged(), &messages.PostChanged{Changed: wake != ""})
	}
	insertAfter(0, "taken", "bob")
	insertAfter(0, "taken", "")
	insertAfter(0, "left", "bob")
	f.own("bob")
	f.save(committed, &messages.Save{Actor: "bob", Epoch: 1, Version: 1, Consumed: []*messages.PostID{id("backend/taken", 1)}})
	insertAfter(keyLifetime, "taken", "")
	f.inbox("bob", "backend/left#1")
	insertAfter(time.Second, "taken", "bob")
	insertAfter(0, "left", "")
}

func (f *fixture) sweep() (actors []string, more bool) {
	f.Helper()
	actors, more, err := f.store.Sweep(f.Context(), f.now)
	if err != nil {
		f.Fatal(err)
	}
	return actors, more
}

func (f *fixture) backlog(want Backlog) {
	f.Helper()
	got, err := f.store.Backlog(f.Context(), f.now)
	if err != nil || got != want {
		f.Errorf("backlog: got %+v, %v; want %+v", got, err, want)
	}
}

func sweepGivesAHeadStartAndThenBacksOff(f *fixture) {
	f.backlog(Backlog{})
	start := f.now
	posts := slices.Concat(gifts("bob", 1, 2), gifts("timer", 3), gifts("parked", 4))
	posts[2].DueMs = start.Add(1111 * time.Second).UnixMilli()
	f.send("ada", posts)
	f.do(&messages.Strike{Id: id("ada", 4), Epoch: 1, Park: true})
	f.backlog(Backlog{Waiting: 2, Parked: 1})

	for _, second := range []int{1, 3, 7, 15, 31, 63, 127, 255, 511, 811, 1111} {
		f.now = start.Add(time.Duration(second)*time.Second - time.Millisecond)
		early, _ := f.sweep()
		f.equal("woken early", len(early), 0)
		f.now = f.now.Add(time.Millisecond)
		want := []string{"bob"}
		if second == 1111 {
			want = append(want, "timer")
		}
		woken, _ := f.sweep()
		f.equal("woken", woken, want)
	}
}

func waitingPostsDoNotStarveNewOnes(f *fixture) {
	f.send("ada", gifts("stuck", countdown(sweepCount+1)...))
	f.now = f.now.Add(time.Second)
	f.send("eve", gifts("bob", 1))
	f.now = f.now.Add(time.Second)
	first, more := f.sweep()
	f.equal("first sweep", []any{first, more}, []any{[]string{"stuck"}, true})
	second, more := f.sweep()
	f.equal("second sweep", []any{second, more}, []any{[]string{"bob", "stuck"}, false})
}
