package mailbox

// ring is a queue whose size is a power of two. The zero value is empty.
type ring struct {
	slots       []any
	head, count int
}

func (r *ring) push(message any) {
	if r.count == len(r.slots) {
		grown := make([]any, max(firstRing, 2*r.count))
		copy(grown[copy(grown, r.slots[r.head:]):], r.slots[:r.head])
		r.slots, r.head = grown, 0
	}
	r.slots[(r.head+r.count)&(len(r.slots)-1)] = message
	r.count++
}

// pop needs a ring that is not empty.
func (r *ring) pop() any {
	message := r.slots[r.head]
	r.slots[r.head] = nil
	r.head = (r.head + 1) & (len(r.slots) - 1)
	r.count--
	if r.count == 0 && len(r.slots) > keptRing {
		*r = ring{}
	}
	return message
}
