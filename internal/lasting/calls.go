package lasting

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// call runs one handler, and carries out what it asks for.
func (h *Host) call(call *messages.Call) (proto.Message, error) {
	h.Prime(h.body.Script())
	reply, err := h.body.Call(call)
	h.Flush()
	return reply, err
}

// effects is the script.Shell of a host.
type effects struct{ *Host }

func (e effects) Cancel(timer string) {
	if e.posts.cancel(e.Name(), timer) {
		e.Save()
	}
}

func (e effects) Tell(to string, tell *messages.Tell) {
	if tell.GetAsk() != 0 {
		e.await(tell.GetAsk(), askTimeout)
		tell.Ask |= e.askPrefix()
	}
	e.Send(to, tell)
}

// askPrefix keeps the answer to an ask from before a crash from ending a later ask with its number.
func (h *Host) askPrefix() uint64 { return h.epoch << 44 }

func (e effects) Log(text string) { e.logger.Info(script.GameLog, "text", text) }

func (e effects) Warn(err error) { e.Host.Warn("a handler made a mistake", "error", err) }

// worked brings the result of slow work back to the load that started it.
type worked struct {
	host   *Host
	answer *messages.Answer
	stack  []byte // if the work panicked
}

func (worked) Essential() {}

func (e effects) Work(ask uint64, work func(context.Context) (proto.Message, error)) {
	if e.await(ask, workTimeout); e.working == nil {
		e.working, e.stopWork = context.WithCancel(context.Background())
	}
	ctx, cancel := context.WithTimeout(e.working, workTimeout)
	root, self := e.ctx.ActorSystem().Root, e.ctx.Self()
	go func() {
		result := worked{host: e.Host}
		defer func() {
			if cause := recover(); cause != nil {
				result.answer, result.stack = AnswerOf(ask, nil, fmt.Errorf("the work panicked: %v", cause)), debug.Stack()
			}
			cancel()
			root.Send(self, result)
		}()
		message, err := work(ctx)
		result.answer = AnswerOf(ask, message, err)
	}()
}

// AnswerOf ends an ask with a message or an error.
func AnswerOf(ask uint64, message proto.Message, err error) *messages.Answer {
	answer := &messages.Answer{Ask: ask}
	if err == nil && message != nil {
		answer.Payload, err = script.PayloadOf("answer", message)
	}
	if err != nil {
		answer.Error = script.Reason(err.Error())
	}
	return answer
}

func (h *Host) await(ask uint64, timeout time.Duration) {
	if h.asks == nil {
		h.asks = map[uint64]time.Time{}
	}
	h.asks[ask] = h.now.Add(timeout)
}

func (h *Host) told(tell *messages.Tell) {
	call := &messages.Call{Kind: messages.CallKind_CALL_KIND_TELL, Sender: tell.GetSender(), Payload: tell.GetPayload()}
	if tell.GetAsk() != 0 {
		call.Kind = messages.CallKind_CALL_KIND_ASK
	}
	reply, err := h.call(call)
	if tell.GetAsk() != 0 {
		h.Send(tell.GetSender(), AnswerOf(tell.GetAsk(), reply, err))
	} else if err != nil {
		h.countDrop("tell_refused")
		h.logger.Debug("tell refused", "sender", tell.GetSender(), "error", err)
	}
}

func (h *Host) takeAnswer(answer *messages.Answer) { h.endAsk(answer.GetAsk()^h.askPrefix(), answer) }

func (h *Host) takeWork(result worked) {
	if result.stack != nil {
		h.reportPanic(result.answer.GetError(), result.stack)
	}
	if result.host == h {
		h.endAsk(result.answer.GetAsk(), result.answer)
	}
}

func (h *Host) endAsk(ask uint64, answer *messages.Answer) {
	if _, waiting := h.asks[ask]; waiting {
		delete(h.asks, ask)
		// Only a mistake that the script has already logged can fail it.
		_, _ = h.call(&messages.Call{Kind: messages.CallKind_CALL_KIND_ANSWER, Ask: ask, Payload: answer.GetPayload(), Error: answer.GetError()})
	}
}

func (h *Host) expireAsks() (next time.Time) {
	if len(h.asks) == 0 {
		return next
	}
	for _, ask := range slices.Sorted(maps.Keys(h.asks)) {
		if Passed(h.asks[ask], h.now) {
			h.endAsk(ask, &messages.Answer{Error: "no answer came in time"})
		}
	}
	for _, deadline := range h.asks {
		next = Earliest(next, deadline)
	}
	return next
}

// failAsks ends every ask. Those that this starts anew are forgotten, as in a crash.
func (h *Host) failAsks(reason string) {
	for _, ask := range slices.Sorted(maps.Keys(h.asks)) {
		h.endAsk(ask, &messages.Answer{Error: reason})
	}
	clear(h.asks)
}
