package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/waystone-engine/waystone/messages"
)

func (t tx) fetch(ctx context.Context, fetch *messages.FetchPosts) (*messages.Posts, error) {
	if len(fetch.GetTypes()) == 0 {
		return &messages.Posts{}, nil
	}
	handled := `recipient = $1 AND parked IS NULL AND type ` + t.inList
	args := []any{fetch.GetActor(), max(fetch.GetNowMs(), 0), t.listArg(fetch.GetTypes())}
	posts, err := t.readPosts(ctx, handled+` AND due_ms <= $2`, args...)
	if err != nil {
		return nil, err
	}
	// "due_ms > 0" lets the planner use the index of timers.
	_, err = t.row(ctx, []any{&posts.NextDueMs},
		`SELECT due_ms FROM posts WHERE `+handled+` AND due_ms > 0 AND due_ms > $2 ORDER BY due_ms LIMIT 1`, args...)
	return posts, err
}

// readPosts returns the first posts that meet a condition, in the order of each sender's numbers.
func (t tx) readPosts(ctx context.Context, condition string, args ...any) (*messages.Posts, error) {
	var (
		sender, recipient, typeName, parked string
		number                              uint64
		dueMs                               int64
		timer, returned, data               []byte
		size, total                         int

		posts = &messages.Posts{}
		large []*messages.Post
	)
	query := fmt.Sprintf(`SELECT sender, number, recipient, type, due_ms, coalesce(parked, ''), timer, returned,
		length(data), CASE WHEN length(data) <= %d THEN data END
		FROM posts WHERE %s ORDER BY sender, number LIMIT %d`, inlinePayload, condition, fetchCount+1)
	into := []any{&sender, &number, &recipient, &typeName, &dueMs, &parked, &timer, &returned, &size, &data}
	err := t.each(ctx, into, func() {
		if len(posts.Posts) == fetchCount || total >= fetchBytes {
			posts.More = true
			return
		}
		post := &messages.Post{
			Id: &messages.PostID{Sender: sender, Number: number}, Recipient: recipient,
			Payload: &messages.Payload{Type: typeName, Data: data},
			DueMs:   dueMs, Timer: string(timer), Returned: string(returned), Parked: parked,
		}
		posts.Posts = append(posts.Posts, post)
		total += size + len(sender) + len(recipient) + len(typeName) + len(parked) + len(timer) + len(returned)
		if size > inlinePayload {
			large = append(large, post)
		}
	}, query, args...)
	if err != nil {
		return nil, err
	}
	return posts, t.readPayloads(ctx, posts, large)
}

// readPayloads fills in the large payloads of some posts, and leaves out any that was consumed meanwhile.
func (t tx) readPayloads(ctx context.Context, posts *messages.Posts, large []*messages.Post) error {
	for _, post := range large {
		found, err := t.row(ctx, []any{&post.Payload.Data}, `SELECT data FROM posts WHERE sender = $1 AND number = $2`,
			post.GetId().GetSender(), int64(post.GetId().GetNumber()))
		if err != nil {
			return err
		}
		if !found {
			posts.Posts = slices.DeleteFunc(posts.Posts, func(other *messages.Post) bool { return other == post })
		}
	}
	return nil
}
