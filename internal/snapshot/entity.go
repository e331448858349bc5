package snapshot

// Entity is one thing in a frame. Its numbers come from [Quantise], [QuantiseVelocity] and
// [QuantiseAngle], which keep them in range.
type Entity struct {
	ID         uint32
	Pos        [3]int32 // quanta; Y is up
	Vel        [3]int32 // 1/VelocityScale quanta a tick
	Yaw, Pitch uint16   // 1/AngleSteps of a turn
	Teleports  uint8    // counts jumps, and wraps

	// Team is 0 to MaxTeam. It is never sent to a client.
	Team uint8

	// Look is the game's part: an immutable message of type LookType, of at most MaxLook bytes.
	LookType uint32
	Look     []byte

	// HiddenFrom has a bit for each team that must not see the entity. A player always sees its
	// own. It is never sent to a client.
	HiddenFrom uint64

	// LastInput is the number of the last input applied. Only the entity's player is told.
	LastInput uint32
}

// Cosmetic is an event that rides with one tick's snapshots if there is room, and is never sent
// again. A client gets only its Type and Payload.
type Cosmetic struct {
	Type    uint32
	Payload []byte   // at most MaxCosmetic bytes
	To      uint32   // one player's entity; or 0 for those within Radius of Pos on X and Z
	Pos     [3]int32 // quanta
	Radius  int32    // quanta; 0 for everywhere
}

func (c *Cosmetic) reaches(viewer *Entity) bool {
	if c.To != 0 {
		return c.To == viewer.ID
	}
	return c.Radius == 0 || distanceSquared(c.Pos, viewer.Pos) <= float64(c.Radius)*float64(c.Radius)
}

// distanceSquared is on the X-Z plane, in quanta.
func distanceSquared(a, b [3]int32) float64 {
	dx, dz := float64(a[0])-float64(b[0]), float64(a[2])-float64(b[2])
	return dx*dx + dz*dz
}
