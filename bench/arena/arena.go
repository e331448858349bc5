// Package arena is the workload and the wire format that the floor shares with its bots.
package arena

import (
	"crypto/cipher"
	"crypto/sha256"
	"encoding/binary"
	"math"

	"golang.org/x/crypto/chacha20poly1305"
)

// The workload.
const (
	Players  = 500
	RoomSize = 50
	TickRate = 30
)

// Sizes in bytes. A datagram is a player's number, a sequence, and a sealed body. The first two are the nonce.
const (
	header   = 12
	UpSize   = 40
	DownSize = 300
	UpBody   = UpSize - header - chacha20poly1305.Overhead
	DownBody = DownSize - header - chacha20poly1305.Overhead
)

// Keys are fixed for each player, since there is no handshake.
func Keys(player int) (up, down cipher.AEAD) {
	key := func(direction byte) cipher.AEAD {
		secret := sha256.Sum256([]byte{byte(player), byte(player >> 8), direction})
		aead, _ := chacha20poly1305.New(secret[:]) // The length is right.
		return aead
	}
	return key(0), key(1)
}

// Seal writes a datagram into dst's storage.
func Seal(dst []byte, key cipher.AEAD, player int, sequence uint64, body []byte) []byte {
	dst = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint32(dst[:0], uint32(player)), sequence)
	return key.Seal(dst, dst[:header], body, nil)
}

// Open opens a datagram in place.
func Open(key cipher.AEAD, datagram []byte) (body []byte, err error) {
	return key.Open(datagram[header:header], datagram[:header], datagram[header:], nil)
}

// Room is players who all see each other.
type Room [RoomSize]struct{ X, Y, Heading float32 }

// Step moves everyone at 5 units a second, and encodes the room once.
func (r *Room) Step(body *[DownBody]byte) {
	for i := range r {
		p := &r[i]
		sin, cos := math.Sincos(float64(p.Heading))
		p.X, p.Y = wrap(p.X+float32(cos*5/TickRate)), wrap(p.Y+float32(sin*5/TickRate))
		binary.LittleEndian.PutUint16(body[5*i:], uint16(p.X*655))
		binary.LittleEndian.PutUint16(body[5*i+2:], uint16(p.Y*655))
		body[5*i+4] = byte(p.Heading * (255 / (2 * math.Pi)))
	}
}

func wrap(at float32) float32 {
	switch {
	case at < 0:
		return at + 100
	case at >= 100:
		return at - 100
	}
	return at
}
