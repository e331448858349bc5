package store

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/waypoint"
)

// validate refuses what either database could not hold, so that both behave alike.
func validate(request *messages.StoreRequest) error {
	switch body := request.GetBody().(type) {
	case *messages.StoreRequest_WritePages:
		return checkPages(body.WritePages)
	case *messages.StoreRequest_Load:
		load := body.Load
		return cmp.Or(checkName("actor", load.GetActor()), checkName("token", load.GetToken()),
			checkText("character", load.GetCharacter()), checkNumber("epoch", load.GetExpectedEpoch()))
	case *messages.StoreRequest_Save:
		return checkSave(body.Save)
	case *messages.StoreRequest_FetchPosts:
		return checkFetch(body.FetchPosts)
	case *messages.StoreRequest_Strike:
		return cmp.Or(checkID(body.Strike.GetId()), checkNumber("epoch", body.Strike.GetEpoch()))
	case *messages.StoreRequest_InsertPost:
		post := keyedPost(body.InsertPost)
		return cmp.Or(checkName("key", body.InsertPost.GetKey()), checkID(post.GetId()), checkPost(post))
	case *messages.StoreRequest_RetryPost:
		return checkID(body.RetryPost.GetId())
	case *messages.StoreRequest_ListParked:
		return nil
	default:
		return errors.New("this worker does not know its kind: upgrade the workers before the nodes")
	}
}

func checkPages(write *messages.WritePages) error {
	if err := cmp.Or(checkName("character", write.GetCharacter()), checkSize("pages", len(write.GetPages()), MaxPages)); err != nil {
		return err
	}
	for _, page := range write.GetPages() {
		if err := checkName("scene", page.GetScene()); err != nil {
			return err
		}
		if page.GetIndex() >= waypoint.MaxPages {
			return fmt.Errorf("scene %q: page %d is out of range: use 0 to %d", page.GetScene(), page.GetIndex(), waypoint.MaxPages-1)
		}
	}
	return nil
}

func checkSave(save *messages.Save) error {
	if err := cmp.Or(
		checkName("actor", save.GetActor()),
		checkText("character", save.GetEraseCharacter()),
		checkText("character", save.GetReadCharacter()),
		checkNumber("epoch", save.GetEpoch()),
		checkNumber("version", save.GetVersion()),
		checkSize("bytes of state", len(save.GetRecord()), MaxRecord),
		checkSize("posts sent", len(save.GetSent()), MaxPosts),
		checkSize("posts consumed", len(save.GetConsumed()), MaxPosts),
	); err != nil {
		return err
	}
	for _, post := range save.GetSent() {
		number := post.GetId().GetNumber()
		if number == 0 {
			return errors.New("a post has no number: count them from 1")
		}
		if err := cmp.Or(checkNumber("post number", number), checkPost(post)); err != nil {
			return err
		}
	}
	for _, id := range save.GetConsumed() {
		if err := checkID(id); err != nil {
			return err
		}
	}
	return nil
}

func checkFetch(fetch *messages.FetchPosts) error {
	err := cmp.Or(checkName("actor", fetch.GetActor()), checkSize("types", len(fetch.GetTypes()), maxTypes))
	for _, name := range fetch.GetTypes() {
		err = cmp.Or(err, checkText("type", name))
	}
	return err
}

func checkPost(post *messages.Post) error {
	size := len(post.GetPayload().GetData()) + len(post.GetTimer()) + len(post.GetReturned())
	return cmp.Or(checkName("recipient", post.GetRecipient()), checkText("type", post.GetPayload().GetType()),
		checkSize("bytes in a post", size, MaxPayload))
}

func checkID(id *messages.PostID) error {
	return cmp.Or(checkName("sender", id.GetSender()), checkNumber("post number", id.GetNumber()))
}

func checkName(what, name string) error {
	if name == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	return checkText(what, name)
}

func checkText(what, text string) error {
	if len(text) > MaxName {
		return fmt.Errorf("%s %.40q… has %d bytes: use at most %d", what, text, len(text), MaxName)
	}
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return fmt.Errorf("%s %.40q is not text: use UTF-8 without NUL", what, text)
	}
	return nil
}

func checkNumber(what string, number uint64) error {
	if number >= math.MaxInt64 {
		return fmt.Errorf("%s %d is out of range: use less than %d", what, number, int64(math.MaxInt64))
	}
	return nil
}

func checkSize(what string, size, limit int) error {
	if size > limit {
		return fmt.Errorf("%d %s are too many: use at most %d", size, what, limit)
	}
	return nil
}
