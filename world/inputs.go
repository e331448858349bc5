package world

import "slices"

// inputQueue holds a player's inputs until their ticks. One is taken each tick, so a late one
// leaves the queue longer from then on, which is what absorbs the next jitter.
type inputQueue struct {
	waiting []input // by number; the capacity beyond holds buffers for reuse
	// applied is the number of the last input that was taken.
	applied uint32
	// spare is the fewest inputs that were left over by any tick of this window.
	spare, ticks int
}

type input struct {
	number uint32
	data   []byte
}

// push keeps a copy of an input, unless it is a repeat or its turn has passed.
func (q *inputQueue) push(number uint32, data []byte) {
	at := len(q.waiting)
	for at > 0 && q.waiting[at-1].number >= number {
		at--
	}
	if number <= q.applied || at < len(q.waiting) && q.waiting[at].number == number {
		return
	}
	end := len(q.waiting)
	q.waiting = slices.Grow(q.waiting, 1)[:end+1]
	buffer := q.waiting[end].data
	copy(q.waiting[at+1:], q.waiting[at:end])
	q.waiting[at] = input{number, append(buffer[:0], data...)}
	if len(q.waiting) > maxQueuedInputs {
		q.shift()
	}
}

// take returns this tick's input, which is valid until the next push. Every window ticks it drops
// all but one of the inputs that no tick of the window needed.
func (q *inputQueue) take(window int) (next input, ok bool) {
	if q.ticks == 0 || len(q.waiting)-1 < q.spare {
		q.spare = len(q.waiting) - 1
	}
	if q.ticks++; q.ticks >= window {
		for q.ticks = 0; q.spare > 1; q.spare-- {
			q.shift()
		}
	}
	if len(q.waiting) == 0 {
		return input{}, false
	}
	next = q.shift()
	q.applied = next.number
	return next, true
}

func (q *inputQueue) shift() input {
	first, last := q.waiting[0], len(q.waiting)-1
	copy(q.waiting, q.waiting[1:])
	q.waiting[last] = first
	q.waiting = q.waiting[:last]
	return first
}
