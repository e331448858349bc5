package script

// Sizes, in encoded bytes. Past one, the handler that made the message fails.
const (
	// MaxSheet leaves room for the waypoints beside it in one message to the client.
	MaxSheet = 128 << 10
	// MaxActorState and MaxSceneState bound the copy that is made around each handler.
	MaxActorState = 1 << 20
	MaxSceneState = 4 << 20
	// MaxMessage is for a post, a tell, an ask, an answer and the result of slow work.
	MaxMessage = 64 << 10
	// MaxEvent is the most that a client's reliable channel takes.
	MaxEvent = 256 << 10
	// MaxReply is small because a command's reply is saved until the client has it.
	MaxReply = 16 << 10
	// MaxReason is for the text of an error, which is cut rather than refused.
	MaxReason = 512
	// MaxName is for the name of a gameplay actor, a group or a timer.
	MaxName = 256
)

// Counts.
const (
	// maxAsks is how many asks and pieces of slow work one actor may wait for.
	maxAsks = 256
	// maxListeners is how many members of one group may be online. Each costs two messages an event.
	maxListeners = 3000
	// maxDepth is how deeply a client's message may nest.
	maxDepth = 32
	// MaxWaypointScenes keeps a character's every page within one spawn payload.
	MaxWaypointScenes = 128
)
