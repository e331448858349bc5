package store

import (
	"cmp"
	"context"
	"strings"

	"github.com/waystone-engine/waystone/messages"
)

// strike counts a failure of a post's handler, and says whether the post is now parked.
func (t tx) strike(ctx context.Context, strike *messages.Strike) (parked bool, err error) {
	sender, number := strike.GetId().GetSender(), int64(strike.GetId().GetNumber())
	var strikes int
	var struckEpoch uint64
	found, err := t.row(ctx, []any{&strikes, &struckEpoch, &parked},
		`SELECT strikes, struck_epoch, parked IS NOT NULL FROM posts WHERE sender = $1 AND number = $2`+t.forUpdate, sender, number)
	if err != nil || !found || parked || strike.GetEpoch() < struckEpoch {
		return parked, err
	}
	if strike.GetEpoch() > struckEpoch {
		strikes++
	}
	var reason *string
	if strikes >= maxStrikes || strike.GetPark() {
		reason = new(storable(strike.GetReason()))
	}
	return reason != nil, t.exec(ctx, `UPDATE posts SET strikes = $3, struck_epoch = $4, parked = $5 WHERE sender = $1 AND number = $2`,
		sender, number, strikes, int64(strike.GetEpoch()), reason)
}

// storable makes text of a reason, which may quote anything that a panic held.
func storable(reason string) string {
	reason = strings.ReplaceAll(reason[:min(len(reason), maxReason)], "\x00", "?")
	return cmp.Or(strings.ToValidUTF8(reason, "?"), "no reason was given")
}

// retry puts a parked post back and returns its recipient, or "" if there is no such post. The epoch
// of its last strike stays, so that a late repeat of that strike does not count.
func (t tx) retry(ctx context.Context, id *messages.PostID) (recipient string, err error) {
	_, err = t.row(ctx, []any{&recipient}, `UPDATE posts SET parked = NULL, strikes = 0, backoff_ms = 0,
			ready_ms = CASE WHEN due_ms > $3 THEN due_ms ELSE $3 END,
			wake_ms = CASE WHEN due_ms > $4 THEN due_ms ELSE $4 END
		WHERE sender = $1 AND number = $2 AND parked IS NOT NULL RETURNING recipient`,
		id.GetSender(), int64(id.GetNumber()), t.nowMs, t.nowMs+headStart.Milliseconds())
	return recipient, err
}
