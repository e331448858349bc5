package connection

import (
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// sight is what a connection knows of what its client can have seen.
type sight struct {
	view              uint32  // 0 if there is none
	newest            float64 // the last tick shown
	scene             *messages.Scene
	roundTrip, jitter time.Duration
}

func (s sight) ticks(d time.Duration) float64 { return d.Seconds() * float64(s.scene.GetTickRate()) }

// explained is the deepest rewind, in ticks, that the link and the client's delay account for.
func (s sight) explained(delay time.Duration) float64 {
	delayTicks := min(s.ticks(delay), max(s.ticks(maxClaimedDelay), minDelayTicks))
	return s.ticks(s.roundTrip+claimJitters*s.jitter) + delayTicks + claimSlackTicks
}

// claims keeps one connection's claims moving forward in time, within a view.
type claims struct {
	noRewind bool

	view            uint32
	claimed, judged float64 // the last admitted claim's tick, before and after clamping
}

// judge returns the tick at which to judge a finite claim of the current view, or why there is none.
func (c *claims) judge(claim *messages.Claim, s sight) (float64, *messages.Refusal) {
	if c.view != s.view {
		c.view, c.claimed, c.judged = s.view, 0, 0
	}
	var reason string
	switch {
	case claim.Tick > s.newest:
		reason = "the claim is from the future"
	case claim.Tick < 0 || s.newest-claim.Tick > s.ticks(time.Duration(s.scene.GetMaxRewindMs())*time.Millisecond):
		reason = "the claim is older than the scene rewinds"
	case claim.Tick < c.claimed:
		reason = "the claim is before the last one"
	case c.noRewind:
		return s.newest, nil
	default:
		return max(claim.Tick, c.judged, s.newest-s.explained(time.Duration(claim.DelayMs)*time.Millisecond)), nil
	}
	return 0, refuse(messages.RefusalCode_REFUSAL_CODE_CLAIM_TIME, reason, 0)
}

// record notes that a claim was admitted, to be judged at a tick.
func (c *claims) record(claim *messages.Claim, tick float64) { c.claimed, c.judged = claim.Tick, tick }
