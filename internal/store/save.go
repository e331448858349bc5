package store

import (
	"context"

	"github.com/waystone-engine/waystone/messages"
)

// actorRow is what decides the fate of a save.
type actorRow struct {
	epoch uint64
	// savedEpoch and version are those of the last save that committed.
	savedEpoch, version uint64
	lastPost            uint64
}

// fences is the epoch check: only the newest owner may save, whatever its version.
func (r actorRow) fences(save *messages.Save) bool {
	return save.GetEpoch() != r.epoch
}

// alreadyHolds is the repeated-save check: the save, or a later one of the same owner, has committed.
func (r actorRow) alreadyHolds(save *messages.Save) bool {
	return save.GetEpoch() == r.savedEpoch && save.GetVersion() <= r.version
}

// unsent returns the posts that no earlier save has inserted, and the new last post number. Their
// absence from the table would prove nothing, for they may have been consumed.
func (r actorRow) unsent(save *messages.Save) (posts []*messages.Post, last uint64) {
	last = r.lastPost
	for _, post := range save.GetSent() {
		if number := post.GetId().GetNumber(); number > r.lastPost {
			posts, last = append(posts, post), max(last, number)
		}
	}
	return posts, last
}

// save holds the actor's row from the check of its epoch until the commit.
func (t tx) save(ctx context.Context, save *messages.Save) (messages.SaveOutcome, error) {
	var row actorRow
	found, err := t.row(ctx, []any{&row.epoch, &row.savedEpoch, &row.version, &row.lastPost},
		`SELECT epoch, saved_epoch, version, last_post FROM actors WHERE name = $1`+t.forUpdate, save.GetActor())
	switch {
	case err != nil:
		return 0, err
	case !found || row.fences(save):
		return messages.SaveOutcome_SAVE_OUTCOME_FENCED, nil
	case row.alreadyHolds(save):
		return messages.SaveOutcome_SAVE_OUTCOME_COMMITTED, nil
	}

	sent, lastPost := row.unsent(save)
	if complete, err := t.exchangePosts(ctx, save.GetActor(), sent, save.GetConsumed()); err != nil || !complete {
		return messages.SaveOutcome_SAVE_OUTCOME_POST_MISSING, err
	}
	err = t.exec(ctx, `UPDATE actors SET saved_epoch = $2, version = $3, schema_version = $4, last_post = $5, record = $6 WHERE name = $1`,
		save.GetActor(), int64(save.GetEpoch()), int64(save.GetVersion()), int64(save.GetSchemaVersion()), int64(lastPost), blob(save.GetRecord()))
	if err == nil && save.GetEraseCharacter() != "" {
		err = t.erase(ctx, save.GetActor(), save.GetEraseCharacter())
	}
	return messages.SaveOutcome_SAVE_OUTCOME_COMMITTED, err
}

// exchangePosts inserts and deletes a save's posts. If a consumed one is missing it changes nothing,
// and leaves the other saves of the transaction as they are.
func (t tx) exchangePosts(ctx context.Context, actor string, sent []*messages.Post, consumed []*messages.PostID) (complete bool, err error) {
	// A timer that is set and cancelled between two saves never needs a row.
	sent, consumed = dropCancelled(actor, sent, consumed)
	if complete, err = t.lockPosts(ctx, actor, consumed); err != nil || !complete {
		return false, err
	}
	if err := t.deletePosts(ctx, actor, consumed); err != nil {
		return false, err
	}
	return true, t.insertPosts(ctx, actor, sent)
}

// dropCancelled leaves out the posts that an actor sends to itself and consumes in the same save.
func dropCancelled(actor string, sent []*messages.Post, consumed []*messages.PostID) (inserts []*messages.Post, deletes []*messages.PostID) {
	cancelled := map[uint64]bool{}
	for _, post := range sent {
		if post.GetRecipient() == actor {
			cancelled[post.GetId().GetNumber()] = false
		}
	}
	for _, id := range consumed {
		if done, own := cancelled[id.GetNumber()]; own && !done && id.GetSender() == actor {
			cancelled[id.GetNumber()] = true
		} else {
			deletes = append(deletes, id)
		}
	}
	for _, post := range sent {
		if !cancelled[post.GetId().GetNumber()] {
			inserts = append(inserts, post)
		}
	}
	return inserts, deletes
}
