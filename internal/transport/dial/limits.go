package dial

import "time"

// greetEvery is how often an unanswered greeting is repeated: a loss delays a login little, and a
// repeat costs the node one lookup.
const greetEvery = 200 * time.Millisecond
