package wire

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"sync/atomic"

	"github.com/flynn/noise"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/waystone-engine/waystone/internal/prefetch"
)

// Kind is the top two bits of a sealed datagram. In a handshake's datagrams both are 0.
type Kind uint32

const (
	// Data holds a packet of the link.
	Data Kind = 0b10 << 30
	// Probe holds a token. A node sends it to a client's new address, and the client sends it back.
	Probe Kind = 0b11 << 30
)

// MaxID is the largest link id: the 30 bits after the kind.
const MaxID = 1<<30 - 1

// Why a datagram or a message is dropped.
var (
	ErrMalformed = errors.New("malformed message")
	ErrForged    = errors.New("the message was not sealed with this link's keys")
	ErrReplayed  = errors.New("repeated or late datagram")
)

// Sealed returns the kind and link id of a sealed datagram. Neither is authentic until it opens.
func Sealed(datagram []byte) (kind Kind, id uint32, ok bool) {
	if len(datagram) <= Overhead || len(datagram) > MaxDatagram || datagram[0]&0x80 == 0 {
		return 0, 0, false
	}
	word := binary.BigEndian.Uint32(datagram)
	return Kind(word &^ MaxID), word & MaxID, true
}

// Buffer is where a datagram is sealed. It holds the nonce too, which would otherwise escape to the
// heap on its way to the cipher.
type Buffer struct {
	nonce    nonce
	datagram [MaxDatagram]byte
}

type nonce [chacha20poly1305.NonceSize]byte

// of lays a counter out as Noise does for ChaChaPoly.
func (n *nonce) of(counter uint64) []byte {
	binary.LittleEndian.PutUint64(n[4:], counter)
	return n[:]
}

// Session is one end's keys for one link. Seal is safe from any goroutine, and Open from one at a
// time. Neither allocates.
type Session struct {
	id         uint32
	seal, open cipher.AEAD
	sent       atomic.Uint64

	nonce    nonce
	expected uint64 // one past the newest counter opened
	opened   uint64 // bit i stands for counter expected - 1 - i
}

func newSession(id uint32, seal, open *noise.CipherState) *Session {
	return &Session{id: id, seal: aead(seal), open: aead(open)}
}

// aead takes over from Noise's CipherState, which can neither skip a lost datagram nor be shared.
func aead(state *noise.CipherState) cipher.AEAD {
	key := state.UnsafeKey()
	c, _ := chacha20poly1305.New(key[:]) // fails only for a key of another length
	return c
}

// Footprint leaves its last span free.
func (s *Session) Footprint() prefetch.Footprint {
	return prefetch.Footprint{prefetch.Of(s), prefetch.Behind(s.seal), prefetch.Behind(s.open)}
}

// Seal returns the datagram for plaintext, which is at most link.MaxPacket bytes, in b.
func (s *Session) Seal(b *Buffer, kind Kind, plaintext []byte) []byte {
	counter := s.sent.Add(1) - 1
	header := b.datagram[:HeaderSize]
	binary.BigEndian.PutUint32(header, uint32(kind)|s.id)
	binary.BigEndian.PutUint16(header[4:], uint16(counter))
	return s.seal.Seal(header, b.nonce.of(counter), plaintext, header)
}

// Open decrypts a datagram in place. newest says that no later one has been opened.
func (s *Session) Open(datagram []byte) (plaintext []byte, newest bool, err error) {
	if _, _, ok := Sealed(datagram); !ok {
		return nil, false, ErrMalformed
	}
	header, body := datagram[:HeaderSize], datagram[HeaderSize:]
	counter := widen(binary.BigEndian.Uint16(header[4:]), s.expected)
	newest = counter >= s.expected
	if back := s.expected - 1 - counter; !newest && (back >= replayWindow || s.opened>>back&1 == 1) {
		return nil, false, ErrReplayed
	}
	if plaintext, err = s.open.Open(body[:0], s.nonce.of(counter), body, header); err != nil {
		return nil, false, ErrForged
	}
	if newest {
		s.opened <<= counter + 1 - s.expected
		s.expected = counter + 1
	}
	s.opened |= 1 << (s.expected - 1 - counter)
	return plaintext, newest, nil
}

// widen returns the counter nearest to expected that has these low bits.
func widen(low uint16, expected uint64) uint64 {
	counter := int64(expected) + int64(int16(low-uint16(expected)))
	if counter < 0 {
		return uint64(low)
	}
	return uint64(counter)
}
