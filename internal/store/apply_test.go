package store

import (
	"crypto/rand"
	"math"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

func invalidRequestsFailAlone(f *fixture) {
	f.own("ada")
	save := func(posts ...*messages.Post) *messages.Save {
		return &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Sent: posts}
	}
	for want, invalid := range map[string]proto.Message{
		"page 16 is out of range":       write("bob", page(0, 1), page(16, 1)),
		`"a\x00b" is not text`:          write("a\x00b", page(0, 1)),
		`"\xff" is not text`:            write("bob", &messages.Page{Scene: "\xff", Bits: 1}),
		"16385 pages":                   write("bob", make([]*messages.Page, MaxPages+1)...),
		"has 1025 bytes":                &messages.Load{Actor: strings.Repeat("x", MaxName+1), Token: "t"},
		"the token is empty":            &messages.Load{Actor: "ada"},
		"epoch 18446744073709551615":    &messages.Load{Actor: "ada", Token: "t", ExpectedEpoch: math.MaxUint64},
		"33554433 bytes of state":       &messages.Save{Actor: "ada", Epoch: 1, Record: make([]byte, MaxRecord+1)},
		"16385 posts sent":              save(make([]*messages.Post, MaxPosts+1)...),
		"16385 posts consumed":          &messages.Save{Actor: "ada", Epoch: 1, Consumed: make([]*messages.PostID, MaxPosts+1)},
		"the recipient is empty":        save(gifts("", 1)...),
		"a post has no number":          save(gifts("bob", 0)...),
		"4097 types":                    &messages.FetchPosts{Actor: "ada", Types: make([]string, maxTypes+1)},
		"the key is empty":              &messages.InsertPost{Recipient: "ada"},
		"1048577 bytes in a post":       &messages.InsertPost{Key: "k", Recipient: "ada", Payload: &messages.Payload{Data: make([]byte, MaxPayload+1)}},
		"the sender is empty":           &messages.Strike{},
		"this worker does not know its": &messages.Wake{},
	} {
		results := f.apply(write("eve", page(0, 1)), invalid, &messages.Load{Actor: "eve", Token: "t"})
		if got := results[1].Reply.GetError(); !strings.Contains(got, want) {
			f.Errorf("got error %q, want %q in it", got, want)
		}
		f.same(results[0].Reply.GetPagesWritten(), written(page(0, 1)))
		f.same(results[2].Reply.GetLoaded(), &messages.Loaded{Epoch: 1})
	}
	f.same(f.own("ada"), &messages.Loaded{Epoch: 2})
	f.same(f.own("bob"), &messages.Loaded{Epoch: 1})
}

func aRequestThatTheDatabaseRefusesFailsAlone(f *fixture) {
	f.exec(`CREATE UNIQUE INDEX one_page_each ON character_waypoints (character_id)`)
	var batch []proto.Message
	for _, name := range []string{"ada", "bob", "cy", "dee", "eve"} {
		f.own(name)
		pages, save := write(name, page(0, 1)), &messages.Save{Actor: name, Epoch: 1, Version: 1, Sent: gifts("zed", 1)}
		if name == "dee" {
			pages, save.Sent = write(name, page(0, 1), page(1, 1)), gifts("zed", 1, 1)
		}
		batch = append(batch, pages, save)
	}
	for i, result := range f.apply(batch...) {
		f.equal("failed", result.Reply.GetError() != "", i/2 == 3)
	}
	f.inbox("zed", "ada#1", "bob#1", "cy#1", "eve#1")
	f.equal("pages", f.value(`SELECT count(*) FROM character_waypoints`), "4")
	f.same(f.own("dee"), &messages.Loaded{Epoch: 2})
}

func namesStayText(f *fixture) {
	var longest strings.Builder
	for longest.Len() < MaxName {
		longest.WriteString(rand.Text()[:16])
	}
	for _, name := range []string{`'; DROP TABLE actors; --`, `a"b\c,{d}`, "NULL", "007", "7", "1e3", "$1 %s", "Ada", "ada", "ada ", "勇者😀\n<\u2028", longest.String()} {
		pages := []*messages.Page{{Scene: name, Bits: 1}}
		f.same(f.do(write(name, pages...)).GetPagesWritten(), written(pages...))
		f.same(f.own(name), &messages.Loaded{Epoch: 1, Pages: pages})
		post := &messages.Post{Id: id(name, 1), Recipient: name, Payload: &messages.Payload{Type: name}}
		f.send(name, []*messages.Post{post})
		f.same(f.do(&messages.FetchPosts{Actor: name, Types: []string{name}}).GetPosts(), &messages.Posts{Posts: []*messages.Post{post}})
	}
}
