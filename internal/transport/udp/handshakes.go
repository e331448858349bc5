package udp

import (
	"crypto/sha256"
	"time"
)

// handshakeKey includes the path, so that an answer, and with it a set of keys, goes to one address
// only. Whoever uses those keys has thereby proved that address.
type handshakeKey struct {
	greeting [sha256.Size]byte
	path     Path
}

type handshake struct {
	key       handshakeKey
	character string
	id        uint32 // 0 if it was refused
	expires   time.Time
}

// handshakes holds the recent ones, oldest first, whether or not they have become links.
type handshakes struct {
	order        []handshake
	answers      map[handshakeKey][]byte
	perCharacter map[string]int
	perGreeting  map[[sha256.Size]byte]int
}

func newHandshakes() *handshakes {
	return &handshakes{answers: map[handshakeKey][]byte{}, perCharacter: map[string]int{}, perGreeting: map[[sha256.Size]byte]int{}}
}

func (hs *handshakes) len() int { return len(hs.order) }

func (hs *handshakes) oldest() handshake { return hs.order[0] }

func (hs *handshakes) allows(key handshakeKey, character string) bool {
	return hs.perCharacter[character] < maxPerCharacter && hs.perGreeting[key.greeting] < maxPerGreeting
}

func (hs *handshakes) add(h handshake, answer []byte) {
	hs.order = append(hs.order, h)
	hs.answers[h.key] = answer
	hs.perCharacter[h.character]++
	hs.perGreeting[h.key.greeting]++
}

func (hs *handshakes) dropOldest() {
	h := hs.oldest()
	if hs.order = hs.order[1:]; len(hs.order) == 0 {
		*hs = *newHandshakes() // maps never shrink
		return
	}
	delete(hs.answers, h.key)
	decrement(hs.perCharacter, h.character)
	decrement(hs.perGreeting, h.key.greeting)
}

func decrement[K comparable](counts map[K]int, key K) {
	if counts[key]--; counts[key] == 0 {
		delete(counts, key)
	}
}
