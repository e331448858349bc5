package script

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// Shell carries out what handlers ask for.
type Shell interface {
	// Post takes a post that has no id yet.
	Post(post *messages.Post)
	Cancel(timer string)
	Tell(to string, tell *messages.Tell)
	Notify(to string, notice *messages.Notice)
	// Work runs something slow, and later answers the ask with its result.
	Work(ask uint64, work func(context.Context) (proto.Message, error))
	Log(text string)
	Warn(err error)
}

// GameLog is the message under which a line from a handler is logged.
const GameLog = "game"

// Room is how much more the actor's unsaved posts may grow. A handler that fails gives back what it took.
type Room struct {
	Posts, Bytes, Timers int
	// Groups are a character's, if handlers have changed them since the last flush. It is never changed in place.
	Groups []string
}

// Later queues something that happens only if the running handler succeeds.
func (s *Script) Later(effect func(Shell)) { s.effects = append(s.effects, effect) }

// Flush hands all that is queued to a shell, in order. With nil, it is dropped.
func (s *Script) Flush(shell Shell) {
	for len(s.effects) > 0 {
		effects := s.effects
		s.effects = nil // An effect may run a hook, which queues more.
		for _, effect := range effects {
			if shell != nil {
				effect(shell)
			}
		}
	}
}

// Warn logs a mistake of the game.
func (s *Script) Warn(err error) { s.Later(func(shell Shell) { shell.Warn(err) }) }

// Post sends a message that takes effect exactly once.
func (s *Script) Post(to string, message proto.Message) error {
	return s.Fail(s.post(&messages.Post{Recipient: to}, message))
}

// After posts a message to the actor itself after a delay, in place of any timer with the same key.
func (s *Script) After(key string, delay time.Duration, message proto.Message) error {
	if err := CheckName("timer", key); err != nil {
		return s.Fail(err)
	}
	if s.Room.Timers <= 0 {
		return s.Fail(fmt.Errorf("timer %q: %s has too many timers: cancel some", key, s.Self))
	}
	s.Room.Timers--
	due := max(s.Now.Add(delay).UnixMilli(), 1)
	return s.Fail(s.post(&messages.Post{Recipient: s.Self, Timer: key, DueMs: due}, message))
}

func (s *Script) post(post *messages.Post, message proto.Message) (err error) {
	if post.Payload, err = s.address(post.GetRecipient(), messages.CallKind_CALL_KIND_POST, "post", message); err != nil {
		return err
	}
	size := len(post.GetPayload().GetData())
	if s.Room.Posts <= 0 || s.Room.Bytes < size {
		return fmt.Errorf("%s has too many posts that are not saved yet: try again later", s.Self)
	}
	s.Room.Posts, s.Room.Bytes = s.Room.Posts-1, s.Room.Bytes-size
	s.Later(func(shell Shell) { shell.Post(post) })
	return nil
}

// Tell sends a message that arrives at most once.
func (s *Script) Tell(to string, message proto.Message) error {
	payload, err := s.address(to, messages.CallKind_CALL_KIND_TELL, "tell", message)
	if err == nil {
		s.Later(func(shell Shell) { shell.Tell(to, &messages.Tell{Sender: s.Self, Payload: payload}) })
	}
	return s.Fail(err)
}

// Ask sends a request, and calls then with its answer.
func (s *Script) Ask(to string, request proto.Message, then func(*messages.Answer)) error {
	payload, err := s.address(to, messages.CallKind_CALL_KIND_ASK, "ask", request)
	if err != nil {
		return s.Fail(err)
	}
	return s.await(then, func(shell Shell, ask uint64) {
		shell.Tell(to, &messages.Tell{Sender: s.Self, Payload: payload, Ask: ask})
	})
}

// Work has something slow run off the actor, and calls then with its result.
func (s *Script) Work(work func(context.Context) (proto.Message, error), then func(*messages.Answer)) error {
	return s.await(then, func(shell Shell, ask uint64) { shell.Work(ask, work) })
}

func (s *Script) await(then func(*messages.Answer), start func(Shell, uint64)) error {
	if len(s.asks) >= maxAsks {
		return s.Fail(fmt.Errorf("%s already waits for %d asks and pieces of slow work", s.Self, maxAsks))
	}
	if s.asks == nil {
		s.asks = map[uint64]func(*messages.Answer){}
	}
	s.lastAsk++
	ask := s.lastAsk
	s.asks[ask] = then
	s.Later(func(shell Shell) { start(shell, ask) })
	return nil
}

func (s *Script) answer(answer *messages.Answer) error {
	then := s.asks[answer.GetAsk()]
	if then == nil {
		return nil
	}
	delete(s.asks, answer.GetAsk())
	return s.Transact(func() error { then(answer); return nil })
}

// address encodes a message, and checks that its recipient has a handler for it.
func (s *Script) address(to string, kind messages.CallKind, what string, message proto.Message) (*messages.Payload, error) {
	payload, err := PayloadOf(what, message)
	if err != nil {
		return nil, err
	}
	if kind != messages.CallKind_CALL_KIND_POST && s.Game.IsPlain(to) {
		return payload, nil
	}
	recipient, err := s.Game.KindOf(to)
	if err != nil {
		return nil, err
	}
	if recipient.Handler(kind, payload.GetType()) == nil {
		return nil, fmt.Errorf("%s has no handler for the %s %s: declare one", recipient.Label, what, payload.GetType())
	}
	return payload, nil
}

// PayloadOf encodes a message between actors.
func PayloadOf(what string, message proto.Message) (*messages.Payload, error) {
	data, err := Encode(what, message, MaxMessage)
	if err != nil {
		return nil, err
	}
	return &messages.Payload{Type: string(proto.MessageName(message)), Data: data}, nil
}

// EventOf encodes a message for a client.
func EventOf(what string, message proto.Message, limit int) (*messages.Event, error) {
	data, err := Encode(what, message, limit)
	if err != nil {
		return nil, err
	}
	return &messages.Event{Type: messages.TypeID(proto.MessageName(message)), Payload: data}, nil
}

// Emit sends an event to a character's player, or to those of a group.
func (s *Script) Emit(to string, message proto.Message) error {
	kind, name := Split(to)
	if kind != messages.KindCharacter && kind != messages.KindGroup {
		return s.Fail(fmt.Errorf("an event cannot go to %.300q: send it to a character or a group", to))
	}
	event, err := EventOf("event", message, MaxEvent)
	if err = cmp.Or(err, CheckName(kind, name)); err == nil {
		s.Notify(to, event)
	}
	return s.Fail(err)
}

// Notify sends an encoded event.
func (s *Script) Notify(to string, event *messages.Event) {
	s.Later(func(shell Shell) { shell.Notify(to, &messages.Notice{Body: &messages.Notice_Event{Event: event}}) })
}

// Travel sends a character to a shard, or with no instance, to any shard of a scene.
func (s *Script) Travel(character string, travel *messages.Travel) error {
	_, err := s.Game.Scene(travel.GetScene())
	if err == nil && travel.GetInstance() != "" {
		err = CheckToken("shard instance", travel.GetInstance(), maxInstance)
	}
	if err == nil {
		s.Later(func(shell Shell) {
			shell.Notify(character, &messages.Notice{Body: &messages.Notice_Travel{Travel: travel}})
		})
	}
	return s.Fail(err)
}

// Unpack decodes an answer.
func Unpack(answer *messages.Answer, into proto.Message) error {
	payload := answer.GetPayload()
	switch {
	case answer.GetError() != "":
		return errors.New(answer.GetError())
	case payload != nil && payload.GetType() != string(proto.MessageName(into)):
		return fmt.Errorf("the answer is a %s, not a %s", payload.GetType(), proto.MessageName(into))
	}
	return proto.Unmarshal(payload.GetData(), into)
}
