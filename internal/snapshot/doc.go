// Package snapshot owns the unreliable traffic of a game: what a shard shows its players, and the
// inputs that they send back. All of it is plain values without I/O.
//
// Downwards, a shard publishes a [Frame] each tick. Each connection's [Encoder] picks what its
// player may see and writes it, within a [Budget], as a difference from what the client has
// confirmed. The client's [Decoder] reads that.
//
// Upwards, a client's [InputQueue] repeats inputs until they are confirmed, [ReadInputs] reads
// them, and a node hands them to a shard in an [Inputs] batch.
//
// docs/snapshots.md gives the bytes.
package snapshot
