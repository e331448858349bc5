package keys

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"time"

	"golang.org/x/crypto/chacha20poly1305"
)

// The reasons why a ticket does not open.
var (
	ErrMalformed  = errors.New("the ticket is malformed: send it exactly as the login returned it")
	ErrUnknownKey = errors.New("the ticket was sealed with a key that this node lacks: give every node the same key file")
	ErrForged     = errors.New("the ticket was forged or damaged: log in again")
	ErrExpired    = errors.New("the ticket has expired: log in again")
)

// A sealed ticket is a clear header, which is authenticated, and an encrypted body:
//
//	header: format (1) | key id (4) | nonce (24)
//	body:   secret (32) | login (8) | expiry in Unix ms (8) | character's length (2) | character | account
//
// Nonces of 192 random bits do not repeat, however many nodes share a key or restart.
const (
	format     = 1
	nonceAt    = 1 + idSize
	headerSize = nonceAt + chacha20poly1305.NonceSizeX

	loginAt   = 32
	expiresAt = loginAt + 8
	lengthAt  = expiresAt + 8
	namesAt   = lengthAt + 2

	minTicket = headerSize + namesAt + chacha20poly1305.Overhead
)

// Ticket says who may connect, and until when.
type Ticket struct {
	// Character and Account have at most MaxName bytes each. A guest has no account.
	Character, Account string
	// Login is the login that this ticket resumes, or 0 for a new one.
	Login uint64
	// Expires is kept to the millisecond. Whoever sets it allows for skew between the nodes' clocks.
	Expires time.Time
	// Secret keys the handshake. A ticket travels in clear, and is useless without it.
	Secret [32]byte
}

// Issue seals t with a fresh Secret, which it also returns. If t's names are too long for
// MaxTicket, the result does not open.
func (r *Ring) Issue(t Ticket) (sealed []byte, secret [32]byte) {
	k := (*r.keys.Load())[0]
	rand.Read(secret[:])

	var header [headerSize]byte
	header[0] = format
	copy(header[1:], k.id[:])
	rand.Read(header[nonceAt:])

	sealed = append(make([]byte, 0, minTicket+len(t.Character)+len(t.Account)), header[:]...)
	body := sealed[headerSize:]
	body = append(body, secret[:]...)
	body = binary.BigEndian.AppendUint64(body, t.Login)
	body = binary.BigEndian.AppendUint64(body, uint64(t.Expires.UnixMilli()))
	body = binary.BigEndian.AppendUint16(body, uint16(len(t.Character)))
	body = append(append(body, t.Character...), t.Account...)
	return k.aead.Seal(sealed, header[nonceAt:], body, header[:]), secret
}

// Open returns what Issue sealed, or exactly one of this package's errors. It does not change or
// keep sealed.
func (r *Ring) Open(sealed []byte, now time.Time) (Ticket, error) {
	if len(sealed) < minTicket || len(sealed) > MaxTicket || sealed[0] != format {
		return Ticket{}, ErrMalformed
	}
	for _, k := range *r.keys.Load() {
		if k.id != [idSize]byte(sealed[1:]) {
			continue
		}
		body, err := k.aead.Open(nil, sealed[nonceAt:headerSize], sealed[headerSize:], sealed[:headerSize])
		if err != nil {
			return Ticket{}, ErrForged
		}
		return decodeTicket(body, now)
	}
	return Ticket{}, ErrUnknownKey
}

func decodeTicket(body []byte, now time.Time) (Ticket, error) {
	names, split := string(body[namesAt:]), int(binary.BigEndian.Uint16(body[lengthAt:]))
	if split > len(names) {
		return Ticket{}, ErrMalformed
	}
	t := Ticket{
		Character: names[:split],
		Account:   names[split:],
		Login:     binary.BigEndian.Uint64(body[loginAt:]),
		Expires:   time.UnixMilli(int64(binary.BigEndian.Uint64(body[expiresAt:]))),
		Secret:    [32]byte(body),
	}
	if now.After(t.Expires) {
		return Ticket{}, ErrExpired
	}
	return t, nil
}
