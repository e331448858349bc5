package snapshot

import "time"

// The ranges of quantised values. They are part of the protocol.
const (
	// MaxPosition bounds a coordinate on either side of 0, in quanta. The difference of two then
	// fits 32 bits.
	MaxPosition = 1<<30 - 1

	// VelocityScale is the steps of velocity in one quantum a tick. It is fine enough that a
	// prediction over a round trip is off by one quantum at most.
	VelocityScale = 16

	// MaxVelocity bounds a component on either side of 0, in steps. With maxPredictedAge it keeps
	// a prediction exact in a JavaScript number.
	MaxVelocity = 1<<24 - 1

	// AngleSteps is the steps in a full turn: one is under a tenth of a degree.
	AngleSteps = 1 << angleBits
	angleBits  = 12

	// maxPredictedAge is the most ticks over which a state is extrapolated.
	maxPredictedAge = 1023
)

// The sizes of what is sent. They are part of the protocol.
const (
	// MaxLook and MaxCosmetic are in bytes. A packet holds a few of the largest.
	MaxLook     = 256
	MaxCosmetic = 256

	// MaxInput is in bytes. A packet holds a round trip's worth of the largest.
	MaxInput = 128

	// MaxRepeatedInputs is the most inputs in one body: half a second at 30 Hz. An older one is
	// too late to be of use.
	MaxRepeatedInputs = 16

	// MaxBody is in bytes. No datagram holds more.
	MaxBody = 1200

	// MaxVisible is the most entities that one viewer sees; the nearest win. It bounds the time
	// and memory that a viewer costs on both sides.
	MaxVisible = 1024

	// maxDistance is the oldest that a baseline can be, in ticks: what the header's 6 bits hold.
	maxDistance = 63
)

// The bounds of what nodes send each other.
const (
	// MaxTeam is the highest team: HiddenFrom has 64 bits.
	MaxTeam = 63

	// MaxBatch is the size of an Inputs batch in bytes, well within one NATS message.
	MaxBatch = 256 << 10
)

// The bounds of an Encoder and a Decoder.
const (
	// leaveFactor is how far out an entity leaves view, as a multiple of the radius at which it
	// enters. One that walks along the edge is then not sent afresh every few ticks.
	leaveFactor = 1.1

	// An Encoder remembers between minTables and maxTables snapshots, as many as fit in maxRows
	// entities. Past that it thins them out, and baselines get a little older.
	minTables = 5
	maxTables = 16
	maxRows   = 4096

	// nearWeight is how many times as often a near entity is sent as a far one, when not all fit.
	nearWeight = 8

	// newcomerWait is the ticks that an entity counts as having waited when it comes into view,
	// so that it shows before those already shown are refreshed.
	newcomerWait = 8

	// maxMisses is how many entities may fail to fit before a snapshot is taken as full.
	maxMisses = 8

	// maxDrySpell is the most snapshots in a row in which a spent budget lets no other entity by.
	maxDrySpell = 15

	// lateTicks is how long a Decoder keeps a table that the server has moved on from, in ticks,
	// so that a packet which was overtaken still decodes.
	lateTicks = 3

	// lookChunk is the bytes that a Decoder allocates at a time for looks.
	lookChunk = 1024
)

// The bounds of a Budget.
const (
	// minBytesPerSecond is where backing off stops: enough for a player and a few neighbours.
	minBytesPerSecond = 2000

	// burst is how much unused time a budget saves up, so that a quiet spell buys no flood.
	burst = 100 * time.Millisecond

	// maxDebt is in bytes. It bounds the pause that follows an overdraft.
	maxDebt = 2 * MaxBody

	// congestedLoss is the share of packets lost above which the sender is taken to be the cause.
	// A poor radio link loses a fifth whatever is sent.
	congestedLoss = 0.3

	// recovery is the share of its full rate that a budget regains in a second.
	recovery = 0.2
)
