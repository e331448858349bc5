package dial

import "time"

// greetEvery is how often an unanswered greeting is repeated: a loss delays a login little, and a
// repeat costs the node one lookup.
const greetEvery = 200 * time.Millisecond

// closeWithin is how long closing a WebSocket waits for the node. What was queued is with the system
// long before, and a client that is leaving a dead node should not be held up.
const closeWithin = 100 * time.Millisecond
