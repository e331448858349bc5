package store

import (
	"context"

	"github.com/waystone-engine/waystone/messages"
)

// Contents is all that a database holds for a game.
type Contents struct {
	// Records are the encoded states, by actor.
	Records map[string][]byte
	// Pages are the waypoints, by character.
	Pages map[string][]*messages.Page
	// Posts are those not yet taken, parked ones too.
	Posts []*messages.Post
}

// Contents reads the whole database into memory, so it is for tests. It raises no epoch. Only in
// SQLite are the tables read at one moment.
func (s *Store) Contents(ctx context.Context) (*Contents, error) {
	c := &Contents{Records: map[string][]byte{}, Pages: map[string][]*messages.Page{}}
	return c, s.transact(ctx, 0, func(t tx) error {
		var name, other, kind string
		var number, bits int64
		var data []byte
		err := t.each(ctx, []any{&name, &data}, func() { c.Records[name] = data }, `SELECT name, record FROM actors WHERE record IS NOT NULL`)
		if err != nil {
			return err
		}
		err = t.each(ctx, []any{&name, &other, &number, &bits}, func() {
			c.Pages[name] = append(c.Pages[name], &messages.Page{Scene: other, Index: uint32(number), Bits: uint64(bits)})
		}, `SELECT character_id, scene, page, bits FROM character_waypoints ORDER BY 1, 2, 3`)
		if err != nil {
			return err
		}
		return t.each(ctx, []any{&name, &number, &other, &kind, &data}, func() {
			c.Posts = append(c.Posts, &messages.Post{
				Id: &messages.PostID{Sender: name, Number: uint64(number)}, Recipient: other, Payload: &messages.Payload{Type: kind, Data: data},
			})
		}, `SELECT sender, number, recipient, type, data FROM posts ORDER BY 1, 2`)
	})
}
