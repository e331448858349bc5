package link

import "time"

// estimate smooths round trips with the gains that TCP uses, and loss over about 64 packets.
type estimate struct {
	measured          bool
	roundTrip, jitter time.Duration
	loss              float64
}

func (e *estimate) addRoundTrip(sample time.Duration) {
	sample = max(sample, 0)
	if !e.measured {
		e.measured, e.roundTrip = true, sample
		return
	}
	e.jitter += ((sample - e.roundTrip).Abs() - e.jitter) / 4
	e.roundTrip += (sample - e.roundTrip) / 8
}

func (e *estimate) addOutcome(arrived bool) {
	const gain = 1.0 / 64
	const negligible = 1e-6 // decaying further would end in slow, subnormal arithmetic
	e.loss -= e.loss * gain
	if !arrived {
		e.loss += gain
	} else if e.loss < negligible {
		e.loss = 0
	}
}

func (e *estimate) resendAfter() time.Duration {
	if !e.measured {
		return firstResend
	}
	return e.roundTrip + 4*e.jitter + resendSlack
}
