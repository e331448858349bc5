package lasting

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

// ErrLater is a Body's way to leave a command unanswered, so that its character repeats it.
var ErrLater = errors.New("not now")

// runCommand runs a client's command, unless it has run before or may have.
func (h *Host) runCommand(run *messages.Run) {
	command := run.GetCommand()
	h.ledger.prune(h.now)
	caller := h.ledger.open(run.GetCharacter(), run.GetLogin(), command.GetSettled(), h.now)
	if caller == nil {
		return
	}
	e, known := caller.find(command.GetId())
	switch {
	case known:
	case command.GetId() <= caller.settled || h.MayHaveRun(command):
		e.result = &messages.Result{Id: command.GetId(), Outcome: messages.Outcome_OUTCOME_UNKNOWN}
	case h.ledger.full(caller):
		e.result = h.Refuse(command, messages.RefusalCode_REFUSAL_CODE_RATE, "too many results are waiting to be taken")
	default:
		if e = h.execute(run); e.result == nil {
			return
		}
		h.ledger.record(caller, e)
		if e.version > h.Committed() {
			h.ledger.waiting = append(h.ledger.waiting, waitingResult{e, run.GetCharacter(), run.GetLogin()})
		}
	}
	ran := &messages.Ran{Login: run.GetLogin(), Id: command.GetId()}
	if e.version <= h.Committed() {
		ran.Result = e.result
	}
	h.sendNotices() // The command's events go before its result.
	h.Send(messages.KindCharacter+"/"+run.GetCharacter(), ran)
}

// MayHaveRun reports whether a command is a repeat from before something that the actor has forgotten.
func (h *Host) MayHaveRun(command *messages.Command) bool {
	age := time.Duration(command.GetAgeMs()) * time.Millisecond
	return age > callerLife/2 || age > 0 && !h.recovered.IsZero() && age+ageSlack > h.now.Sub(h.recovered)
}

func (h *Host) execute(run *messages.Run) entry {
	command, kind := run.GetCommand(), h.body.Script().Kind
	handler := kind.Command(command.GetType())
	refused := func(code messages.RefusalCode, reason string) entry {
		return entry{result: h.Refuse(command, code, reason)}
	}
	switch {
	case run.GetRefusal() != nil:
		return entry{result: &messages.Result{Id: command.GetId(), Outcome: messages.Outcome_OUTCOME_REFUSED, Refusal: run.GetRefusal()}}
	case handler == nil:
		return refused(messages.RefusalCode_REFUSAL_CODE_INVALID, fmt.Sprintf("%s has no command with the type id %#x", kind.Label, command.GetType()))
	case handler.Claim && command.GetClaim() == nil:
		return refused(messages.RefusalCode_REFUSAL_CODE_INVALID, handler.Name()+" is a claim: send it as one")
	}
	h.runningCommand = run
	reply, err := h.call(&messages.Call{
		Kind: messages.CallKind_CALL_KIND_COMMAND, Sender: messages.KindCharacter + "/" + run.GetCharacter(),
		Payload: &messages.Payload{Type: handler.Name(), Data: command.GetPayload()}, ClaimTick: command.GetClaim().GetTick(),
	})
	h.runningCommand = nil
	switch {
	case errors.Is(err, ErrLater):
		return entry{}
	case errors.Is(err, script.ErrNotHere):
		return refused(messages.RefusalCode_REFUSAL_CODE_MOVED, err.Error())
	case errors.Is(err, script.ErrInvalid):
		return refused(messages.RefusalCode_REFUSAL_CODE_INVALID, err.Error())
	case err != nil:
		return refused(messages.RefusalCode_REFUSAL_CODE_GAME, err.Error())
	}
	done := entry{result: &messages.Result{Id: command.GetId(), Outcome: messages.Outcome_OUTCOME_DONE}}
	if reply != nil {
		done.result.Reply, _ = script.EventOf("reply", reply, script.MaxReply) // The script has checked it.
	}
	if handler.Lasting {
		done.version = h.Save()
	}
	return done
}

// Refuse makes a command's refusal, and counts it.
func (h *Host) Refuse(command *messages.Command, code messages.RefusalCode, reason string) *messages.Result {
	h.spec.Stats.Refusals.WithLabelValues(code.Label()).Inc()
	return &messages.Result{
		Id: command.GetId(), Outcome: messages.Outcome_OUTCOME_REFUSED,
		Refusal: &messages.Refusal{Code: code, Reason: script.Reason(reason)},
	}
}

// answerLasting sends the results that the last save has made true.
func (h *Host) answerLasting() {
	h.ledger.waiting = slices.DeleteFunc(h.ledger.waiting, func(w waitingResult) bool {
		if w.version > h.Committed() {
			return false
		}
		h.Send(messages.KindCharacter+"/"+w.character, &messages.Ran{Login: w.login, Id: w.result.GetId(), Result: w.result})
		return true
	})
}

// refuseRunning answers the command whose handler has just panicked. The reload undoes all that it did.
func (h *Host) refuseRunning() {
	if run := h.runningCommand; run != nil {
		result := h.Refuse(run.GetCommand(), messages.RefusalCode_REFUSAL_CODE_FAILED, "the server failed while it ran the command")
		h.Send(messages.KindCharacter+"/"+run.GetCharacter(), &messages.Ran{Login: run.GetLogin(), Id: result.GetId(), Result: result})
	}
}
