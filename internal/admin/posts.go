package admin

import (
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

func (s *Service) post(ctx context.Context, post BackendPost) (Accepted, error) {
	insert, err := prepare(s.config.Game, post)
	if err != nil {
		return Accepted{}, errorf(http.StatusBadRequest, "%v", err)
	}
	reply, err := s.config.Node.Store(ctx, &messages.StoreRequest{Body: &messages.StoreRequest_InsertPost{InsertPost: insert}})
	if err != nil {
		return Accepted{}, fmt.Errorf("the post is not confirmed, so send it again with the same key: %w", err)
	}
	return Accepted{Key: post.Key, Duplicate: !reply.GetPostChanged().GetChanged()}, nil
}

// prepare refuses a post that could never be delivered, while its sender can still be told.
func prepare(game *script.Game, post BackendPost) (*messages.InsertPost, error) {
	// A JSON decoder turns every broken escape into RuneError, so keys that hold it are not told apart.
	unfit := func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }
	if post.Key == "" || len(post.Key) > maxKey || strings.ContainsFunc(post.Key, unfit) {
		return nil, fmt.Errorf("the key %.80q is not valid: use 1 to %d bytes of text that name this post alone, such as an order's id", post.Key, maxKey)
	}
	to, kind, err := recipient(game, post.To)
	if err != nil {
		return nil, err
	}
	handler := kind.Handler(messages.CallKind_CALL_KIND_POST, post.Type)
	if handler == nil {
		takes := fmt.Sprintf("it takes %q", kind.Types(messages.CallKind_CALL_KIND_POST))
		if _, err := protoregistry.GlobalTypes.FindMessageByName(protoreflect.FullName(post.Type)); err != nil {
			return nil, fmt.Errorf("the game has no message type %.200q: give a full name; for %s, %s", post.Type, kind.Label, takes)
		}
		return nil, fmt.Errorf("%s has no OnPost handler for %s: %s", kind.Label, post.Type, takes)
	}
	message := handler.Type.New().Interface()
	if len(post.Message) > 0 {
		if err := protojson.Unmarshal(post.Message, message); err != nil {
			return nil, fmt.Errorf("the message is not the JSON of a %s: %w", post.Type, err)
		}
	}
	data, err := script.Encode("post", message, script.MaxMessage)
	if err != nil {
		return nil, err
	}
	if err := script.DecodeUntrusted(data, message); err != nil {
		return nil, err
	}
	return &messages.InsertPost{Key: post.Key, Recipient: to, Payload: &messages.Payload{Type: post.Type, Data: data}}, nil
}

func recipient(game *script.Game, address string) (string, *script.Kind, error) {
	kinds := slices.AppendSeq([]string{messages.KindCharacter, messages.KindShard}, maps.Keys(game.Actors))
	kinds = slices.DeleteFunc(kinds, func(kind string) bool { return kind == messages.KindGroup })
	slices.Sort(kinds)
	switch kind, name := script.Split(address); {
	case !slices.Contains(kinds, kind):
		return "", nil, fmt.Errorf("no kind of actor takes posts at %.300q: use KIND/NAME, with one of %q", address, kinds)
	case kind == messages.KindCharacter:
		address = kind + "/" + characterID(name)
	}
	kind, err := game.KindOf(address)
	return address, kind, err
}

func (s *Service) parked(ctx context.Context, _ None) (ParkedList, error) {
	reply, err := s.config.Node.Store(ctx, &messages.StoreRequest{Body: &messages.StoreRequest_ListParked{ListParked: &messages.ListParked{}}})
	if err != nil {
		return ParkedList{}, fmt.Errorf("cannot read the parked posts: %w", err)
	}
	list, room := ParkedList{Posts: []ParkedPost{}, More: reply.GetPosts().GetMore()}, maxParkedBytes
	for _, post := range reply.GetPosts().GetPosts() {
		reason := post.GetParked()
		parked := ParkedPost{
			PostID: PostID{post.GetId().GetSender(), post.GetId().GetNumber()},
			To:     post.GetRecipient(), Type: post.GetPayload().GetType(), Reason: reason[:min(len(reason), maxParkedReason)],
		}
		if message := payloadJSON(post.GetPayload()); len(message) <= room {
			parked.Message, room = message, room-len(message)
		}
		list.Posts = append(list.Posts, parked)
	}
	return list, nil
}

func (s *Service) retry(ctx context.Context, id PostID) (PostID, error) {
	_, name := script.Split(id.Sender)
	if script.CheckName("sender", name) != nil || script.CheckName("kind", strings.TrimSuffix(id.Sender, name)) != nil || id.Number >= math.MaxInt64 {
		return PostID{}, errorf(http.StatusBadRequest, "%.300q and %d cannot name a post: use a sender and number from `waystone parked`", id.Sender, id.Number)
	}
	retry := &messages.RetryPost{Id: &messages.PostID{Sender: id.Sender, Number: id.Number}}
	switch reply, err := s.config.Node.Store(ctx, &messages.StoreRequest{Body: &messages.StoreRequest_RetryPost{RetryPost: retry}}); {
	case err != nil:
		return PostID{}, fmt.Errorf("the retry is not confirmed: %w", err)
	case !reply.GetPostChanged().GetChanged():
		return PostID{}, errorf(http.StatusNotFound, "post %d of %q is not parked: see `waystone parked`", id.Number, id.Sender)
	}
	s.config.Logger.Info("an operator retries a post", "sender", hclog.Quote(id.Sender), "number", id.Number)
	return id, nil
}
