package connection

import (
	"fmt"
	"math"
	"time"

	"github.com/waystone-engine/waystone/messages"
	"github.com/waystone-engine/waystone/rewind"
)

// limiter admits or refuses every command of one client. A refusal spends nothing.
type limiter struct {
	count, bytes bucket
	claims       claims

	policy   rewind.Policy
	budget   *rewind.Budget // nil until the character has answered, and so before any view
	refilled time.Time
}

func newLimiter(now time.Time, commandsPerSecond float64, policy rewind.Policy, noRewind bool) limiter {
	return limiter{
		count:  fullBucket(now, commandsPerSecond, max(maxHeld, commandsPerSecond)),
		bytes:  fullBucket(now, commandBytesPerSecond, maxHeldBytes),
		claims: claims{noRewind: noRewind},
		policy: policy,
	}
}

// fund starts the rewind budget with what the character's rest has refilled.
func (l *limiter) fund(now time.Time, restedMillis uint64) (err error) {
	rested := time.Duration(min(restedMillis, math.MaxInt64/uint64(time.Millisecond))) * time.Millisecond
	l.budget, err = rewind.NewBudgetAfter(l.policy, rested)
	l.refilled = now
	return err
}

// admit charges a command, or says why not. It sets an admitted claim's tick to the one to judge.
func (l *limiter) admit(now time.Time, command *messages.Command, waiting *held, s sight) *messages.Refusal {
	if refusal := malformed(command); refusal != nil {
		return refusal
	}
	size := float64(len(command.Payload))
	switch {
	case !waiting.fits(command):
		return refuse(messages.RefusalCode_REFUSAL_CODE_RATE, "too many commands wait for their results", firstRetry)
	case !l.count.has(now, 1):
		return refuse(messages.RefusalCode_REFUSAL_CODE_RATE, "too many commands a second", l.count.wait(1))
	case !l.bytes.has(now, size):
		return refuse(messages.RefusalCode_REFUSAL_CODE_RATE, "too many bytes of commands a second", l.bytes.wait(size))
	}
	if command.Claim != nil {
		if refusal := l.admitClaim(now, command, s); refusal != nil {
			return refusal
		}
	}
	l.count.spend(1)
	l.bytes.spend(size)
	return nil
}

// malformed refuses what no connection would ever admit.
func malformed(command *messages.Command) *messages.Refusal {
	var reason string
	switch tick := command.Claim.GetTick(); {
	case len(command.Payload) > maxPayload:
		reason = fmt.Sprintf("the payload has %d bytes: send at most %d", len(command.Payload), maxPayload)
	case len(command.Target) > maxTarget:
		reason = fmt.Sprintf("the target's name has %d bytes: use at most %d", len(command.Target), maxTarget)
	case math.IsNaN(tick) || math.IsInf(tick, 0):
		reason = fmt.Sprintf("the claim's tick is %v: send a finite number", tick)
	default:
		return nil
	}
	return refuse(messages.RefusalCode_REFUSAL_CODE_INVALID, reason, 0)
}

func (l *limiter) admitClaim(now time.Time, command *messages.Command, s sight) *messages.Refusal {
	// A repeat names a view of an earlier link, whose number means nothing on this one.
	if s.view == 0 || command.Claim.View != s.view || command.AgeMs > 0 {
		return refuse(messages.RefusalCode_REFUSAL_CODE_MOVED, "the claim is for a view that the player has left", 0)
	}
	tick, refusal := l.claims.judge(command.Claim, s)
	if refusal != nil {
		return refusal
	}
	l.budget.Tick(now.Sub(l.refilled))
	l.refilled = now
	depth := int(math.Ceil(s.newest - tick))
	if !l.budget.TryConsume(depth) {
		wait, enough := l.budget.Wait(depth)
		if !enough {
			return refuse(messages.RefusalCode_REFUSAL_CODE_REWIND_BUDGET, "the rewind costs more than the budget will ever hold", 0)
		}
		return refuse(messages.RefusalCode_REFUSAL_CODE_REWIND_BUDGET, "the rewind budget is spent", wait)
	}
	l.claims.record(command.Claim, tick)
	command.Claim.Tick = tick
	return nil
}

// report is the budget as of its last charge.
func (l *limiter) report() *messages.Budget {
	return &messages.Budget{Remaining: l.budget.Remaining(), Capacity: l.policy.Capacity, RefillPerSecond: l.policy.RefillPerSecond}
}

// refuse rounds a wait up, so that a client that obeys it is admitted.
func refuse(code messages.RefusalCode, reason string, wait time.Duration) *messages.Refusal {
	millis := math.Ceil(float64(wait) / float64(time.Millisecond))
	return &messages.Refusal{Code: code, Reason: reason, RetryAfterMs: uint32(min(millis, math.MaxUint32))}
}
