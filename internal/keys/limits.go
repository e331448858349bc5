package keys

const (
	// MaxTicket is the most bytes in a sealed ticket. It leaves room for the rest of a handshake in
	// one datagram.
	MaxTicket = 640
	// MaxName is the most bytes in a ticket's Character, and in its Account. Two such names fit in
	// MaxTicket.
	MaxName = 256

	// maxKeys is the most keys in a ring. A rotation needs two.
	maxKeys = 16
	// maxFile is the most bytes in a key file, so that naming the wrong file costs little.
	maxFile = 64 << 10
)
