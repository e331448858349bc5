package tool

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/cli"
)

func post(flags *cli.Flags) action {
	key := flags.String("idempotency-key", "", "the `TEXT` that names this post, such as an order's id: a second post with it does nothing")
	ask := func(ctx context.Context, c admin.Client, args []string) (admin.Accepted, error) {
		post := admin.BackendPost{Key: *key, To: args[0], Type: args[1]}
		if len(args) > 2 {
			post.Message = json.RawMessage(args[2])
		}
		switch {
		case post.Key == "":
			return admin.Accepted{}, cli.Usagef("--idempotency-key is missing: give a text that names this post alone, such as an order's id")
		case post.Message != nil && !json.Valid(post.Message):
			return admin.Accepted{}, cli.Usagef(`the message %.80q is not JSON: quote it for the shell, as in '{"amount": 5}'`, args[2])
		}
		return admin.Post.Ask(ctx, c, post)
	}
	return request(flags, requestTimeout, ask, func(a admin.Accepted) string {
		if a.Duplicate {
			return linef("A post with the key %q was saved already, so nothing was added.", a.Key)
		}
		return linef("The post %q is saved, and will take effect once.", a.Key)
	})
}

func parked(flags *cli.Flags) action {
	return request(flags, requestTimeout, bare(admin.Parked), func(list admin.ParkedList) string {
		text := table("SENDER,NUMBER,TO,TYPE,REASON", "No post is parked.", list.Posts, func(p admin.ParkedPost) []any {
			return []any{p.Sender, p.Number, p.To, p.Type, p.Reason}
		})
		if list.More {
			text += "More are parked than these.\n"
		}
		return text
	})
}

func retry(flags *cli.Flags) action {
	ask := func(ctx context.Context, c admin.Client, args []string) (admin.PostID, error) {
		number, err := strconv.ParseUint(args[1], 10, 64)
		if err != nil {
			return admin.PostID{}, cli.Usagef("%.40q is not a post's number: see `waystone parked`", args[1])
		}
		return admin.Retry.Ask(ctx, c, admin.PostID{Sender: args[0], Number: number})
	}
	return request(flags, requestTimeout, ask, func(id admin.PostID) string {
		return linef("Post %d of %q is on its way again.", id.Number, id.Sender)
	})
}
