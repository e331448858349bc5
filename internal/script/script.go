package script

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// Script is one actor's game state, and what its handlers have asked for.
//
// The shell sets Now and Room, runs handlers through Run or Transact, and then calls Flush.
type Script struct {
	Game *Game
	Kind *Kind
	// Self is the actor's name.
	Self string
	// State is the same pointer for the script's whole life.
	State proto.Message
	// Host is what handlers get.
	Host any
	Now  time.Time
	Room Room
	Rand *rand.Rand

	source  *rand.PCG
	encoded []byte // State, unless it is nil
	changed bool

	effects []func(Shell)
	reply   proto.Message
	asks    map[uint64]func(*messages.Answer)
	lastAsk uint64

	inTransaction bool
	failure       error
}

// Handle hides a script inside a public type.
type Handle struct{ script *Script }

// Handle wraps the script.
func (s *Script) Handle() Handle { return Handle{s} }

// Script unwraps the handle.
func (h Handle) Script() *Script { return h.script }

// New restores a script from what was saved under a schema version, or with nil, starts an empty one.
func New(game *Game, kind *Kind, self string, saved *messages.ScriptState, version uint32, now time.Time) (*Script, error) {
	name := fnv.New64a()
	_, _ = name.Write([]byte(self)) // A hash never fails.
	s := &Script{
		Game: game, Kind: kind, Self: self, State: kind.State.New().Interface(), Now: now,
		source: rand.NewPCG(name.Sum64(), uint64(now.UnixNano())), lastAsk: saved.GetLastAsk(),
	}
	s.Rand = rand.New(s.source)
	if saved == nil {
		return s, nil
	}
	if version > kind.Version {
		return nil, fmt.Errorf("%s has state of version %d, and this build knows only %d: run a newer build", self, version, kind.Version)
	}
	if err := cmp.Or(proto.Unmarshal(saved.GetState(), s.State), s.source.UnmarshalBinary(saved.GetRandom())); err != nil {
		return nil, fmt.Errorf("the saved state of %s is not a %s: %w", self, proto.MessageName(s.State), err)
	}
	for ; version < kind.Version && kind.Upgrade != nil; version++ {
		if err := kind.Upgrade(s.State, version); err != nil {
			return nil, fmt.Errorf("upgrading %s from version %d: %w", self, version, err)
		}
	}
	_, err := s.Encoded()
	return s, err
}

// Encoded returns the state's encoding, which the caller may keep.
func (s *Script) Encoded() ([]byte, error) {
	if s.encoded == nil {
		data, err := Encode("state", s.State, s.Kind.MaxState)
		if err != nil {
			return nil, err
		}
		s.encoded = append([]byte{}, data...)
	}
	return s.encoded, nil
}

// Capture returns all that New needs to go on from here.
func (s *Script) Capture() (*messages.ScriptState, error) {
	state, err := s.Encoded()
	if err != nil {
		return nil, err
	}
	random, err := s.source.MarshalBinary()
	return &messages.ScriptState{State: state, Random: random, LastAsk: s.lastAsk}, err
}

// Touch says that code outside a transaction, such as a tick, may have changed the state.
func (s *Script) Touch() { s.encoded = nil }

// TakeChanged reports whether a transaction has changed the state since it was last called.
func (s *Script) TakeChanged() bool {
	changed := s.changed
	s.changed = false
	return changed
}

// Transact runs game code. If that returns an error, calls Fail, or leaves the state too large,
// the state is put back and nothing that it sent goes out.
func (s *Script) Transact(run func() error) error {
	before, err := s.Encoded()
	if err != nil {
		return err
	}
	effects, room, lastAsk := len(s.effects), s.Room, s.lastAsk
	s.inTransaction, s.failure, s.reply, s.encoded = true, nil, nil, nil
	err = run()
	s.inTransaction = false
	if err = cmp.Or(err, s.failure); err == nil {
		var after []byte
		if after, err = s.Encoded(); err == nil {
			s.changed = s.changed || !bytes.Equal(before, after)
			return nil
		}
		s.failure = err
	}
	for ; s.lastAsk > lastAsk; s.lastAsk-- {
		delete(s.asks, s.lastAsk)
	}
	s.effects, s.Room, s.encoded = s.effects[:effects], room, before
	if undo := proto.Unmarshal(before, s.State); undo != nil {
		panic(fmt.Errorf("the state of %s cannot be put back: %w", s.Self, undo))
	}
	if s.failure != nil {
		s.Warn(s.failure)
	}
	return err
}

// Hook runs a hook as a transaction, if the game has it.
func (s *Script) Hook(hook Hook) error {
	if hook == nil {
		return nil
	}
	return s.Transact(func() error { return hook(s.Host) })
}

// Fail reports a mistake of the game, such as a message over its limit, and returns it. A
// transaction fails even if its handler ignores the error.
func (s *Script) Fail(err error) error {
	switch {
	case err == nil:
	case s.inTransaction:
		s.failure = cmp.Or(s.failure, err)
	default:
		s.Warn(err)
	}
	return err
}

// Run passes a call to its handler, as a transaction, and returns the handler's reply if it gave one.
func (s *Script) Run(call *messages.Call, from Origin) (reply proto.Message, err error) {
	if call.GetKind() == messages.CallKind_CALL_KIND_ANSWER {
		return nil, s.answer(&messages.Answer{Ask: call.GetAsk(), Payload: call.GetPayload(), Error: call.GetError()})
	}
	handler := s.Kind.Handler(call.GetKind(), call.GetPayload().GetType())
	if handler == nil {
		return nil, fmt.Errorf("%w: %s has no handler for %.200q", ErrInvalid, s.Kind.Label, call.GetPayload().GetType())
	}
	message := handler.Type.New().Interface()
	decode, replyLimit := proto.Unmarshal, MaxMessage
	if call.GetKind() == messages.CallKind_CALL_KIND_COMMAND {
		decode, replyLimit = DecodeUntrusted, MaxReply
	}
	if err := decode(call.GetPayload().GetData(), message); err != nil {
		return nil, err
	}
	from.Sender, from.Reason = call.GetSender(), call.GetError()
	err = s.Transact(func() error {
		if err := handler.Run(s.Host, from, message); err != nil || s.reply == nil {
			return err
		}
		_, err := Encode("reply", s.reply, replyLimit)
		return s.Fail(err)
	})
	if err != nil {
		return nil, err
	}
	return s.reply, nil
}

// Reply sets the answer to the command or ask that is being handled.
func (s *Script) Reply(message proto.Message) { s.reply = message }
