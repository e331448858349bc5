package world

import "time"

const (
	// maxEntities bounds a frame and a checkpoint.
	maxEntities = 65535
	// maxShapes bounds the work of one ray for one entity.
	maxShapes = 32
	// maxQueuedInputs is how far a player's inputs may run ahead of the shard. Older ones are dropped.
	maxQueuedInputs = 16
	// backlogWindow is how long spare inputs must have gone unused before they count as delay
	// rather than as a buffer against jitter.
	backlogWindow = 2 * time.Second
	// maxCosmetics bounds the cosmetic events of one frame. More are dropped.
	maxCosmetics = 1024
	// neighbourCell is the side of the index's cells in world units, and so how far an entity may
	// move within a tick and still be found by Near.
	neighbourCell = 8.0
)
