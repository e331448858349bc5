package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/waystone-engine/waystone/messages"
)

func (t tx) insertPosts(ctx context.Context, sender string, posts []*messages.Post) error {
	for chunk := range slices.Chunk(posts, postsPerStatement) {
		var rows []string
		args := []any{sender}
		for _, post := range chunk {
			n := len(args)
			rows = append(rows, fmt.Sprintf("($1, $%d, $%d, $%d, $%d, $%d, $%d, $%d, $%d, $%d)", n+1, n+2, n+3, n+4, n+5, n+6, n+7, n+8, n+9))
			due := post.GetDueMs()
			args = append(args, int64(post.GetId().GetNumber()), post.GetRecipient(), post.GetPayload().GetType(),
				due, max(due, t.nowMs), max(due, t.nowMs+headStart.Milliseconds()),
				blob([]byte(post.GetTimer())), blob([]byte(post.GetReturned())), blob(post.GetPayload().GetData()))
		}
		err := t.exec(ctx, `INSERT INTO posts (sender, number, recipient, type, due_ms, ready_ms, wake_ms, timer, returned, data)
			VALUES `+strings.Join(rows, ", "), args...)
		if err != nil {
			return err
		}
	}
	return nil
}

// lockPosts says whether every post is there, addressed to the recipient, and named only once.
func (t tx) lockPosts(ctx context.Context, recipient string, ids []*messages.PostID) (bool, error) {
	type postKey struct {
		sender string
		number int64
	}
	var key postKey
	found := map[postKey]bool{}
	for chunk := range slices.Chunk(ids, postsPerStatement) {
		condition, args := matchPosts(recipient, chunk)
		err := t.each(ctx, []any{&key.sender, &key.number}, func() { found[key] = true },
			`SELECT sender, number FROM posts WHERE `+condition+t.forUpdate, args...)
		if err != nil {
			return false, err
		}
	}
	return len(found) == len(ids), nil
}

func (t tx) deletePosts(ctx context.Context, recipient string, ids []*messages.PostID) error {
	for chunk := range slices.Chunk(ids, postsPerStatement) {
		condition, args := matchPosts(recipient, chunk)
		if err := t.exec(ctx, `DELETE FROM posts WHERE `+condition, args...); err != nil {
			return err
		}
	}
	return nil
}

// matchPosts returns a condition that holds for some of a recipient's posts, parked or not.
func matchPosts(recipient string, ids []*messages.PostID) (condition string, args []any) {
	var terms []string
	args = []any{recipient}
	for _, id := range ids {
		terms = append(terms, fmt.Sprintf("(sender = $%d AND number = $%d)", len(args)+1, len(args)+2))
		args = append(args, id.GetSender(), int64(id.GetNumber()))
	}
	return `recipient = $1 AND (` + strings.Join(terms, " OR ") + `)`, args
}

func keyedPost(insert *messages.InsertPost) *messages.Post {
	return &messages.Post{
		Id:        &messages.PostID{Sender: messages.KindBackend + "/" + insert.GetKey(), Number: 1},
		Recipient: insert.GetRecipient(),
		Payload:   insert.GetPayload(),
	}
}

// insertKeyed adds a post from outside the game and returns its recipient, or "" if the key was used.
func (t tx) insertKeyed(ctx context.Context, insert *messages.InsertPost) (string, error) {
	post := keyedPost(insert)
	// A post that outlasts its key still stands for it.
	fresh, err := t.change(ctx, `INSERT INTO post_keys (key, used_ms)
		SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM posts WHERE sender = $3) ON CONFLICT DO NOTHING`,
		insert.GetKey(), t.nowMs, post.GetId().GetSender())
	if err != nil || fresh == 0 {
		return "", err
	}
	return post.GetRecipient(), t.insertPosts(ctx, post.GetId().GetSender(), []*messages.Post{post})
}
