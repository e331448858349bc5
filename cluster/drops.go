package cluster

// dropReason is a label of the count of dropped messages.
type dropReason string

const (
	noActor     dropReason = "no_actor"     // its PID's actor has stopped
	badName     dropReason = "bad_name"     // not "kind/name", too long, or not UTF-8
	unknownKind dropReason = "unknown_kind" // this node has no such kind
	unknownType dropReason = "unknown_type" // this node has no such message
	malformed   dropReason = "malformed"    // it does not decode
	rejected    dropReason = "rejected"     // another node said one of the last two of our message
	unsendable  dropReason = "unsendable"   // it cannot be encoded, or cannot go to that PID
	tooManyHops dropReason = "too_many_hops"
	queueFull   dropReason = "queue_full"
	tooManyOpen dropReason = "too_many_names"
	noOwner     dropReason = "no_owner" // none was found in time
	outboxFull  dropReason = "outbox_full"
	busFailed   dropReason = "bus_failed" // counts batches
)

func (n *incarnation) count(reason dropReason) {
	n.config.Stats.MessagesDropped.WithLabelValues(string(reason)).Inc()
}

// drop counts a message, and now and then logs one.
func (n *incarnation) drop(reason dropReason, details ...any) {
	n.count(reason)
	n.complaints.Do(func() {
		n.logger.Warn("dropped a message between actors", append([]any{"reason", string(reason)}, details...)...)
	})
}
