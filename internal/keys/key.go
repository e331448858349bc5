// Package keys owns the cluster's secret keys, the file that holds them, and the tickets that they
// seal. A ticket that one node issues opens on any node that has the same key.
package keys

import (
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

const (
	keySize = 32
	idSize  = 4
)

// key is one line of a key file. Both fields are derived from the secret, which is not kept.
type key struct {
	id   [idSize]byte
	aead cipher.AEAD
}

// Generate returns a new random key, as a line of a key file without its line break.
func Generate() string {
	var secret [keySize]byte
	rand.Read(secret[:])
	return hex.EncodeToString(secret[:])
}

func newKey(secret []byte) (key, error) {
	aead, err := chacha20poly1305.NewX(derive(secret, "waystone ticket key"))
	if err != nil {
		return key{}, fmt.Errorf("cannot set up XChaCha20-Poly1305: %w", err)
	}
	return key{id: [idSize]byte(derive(secret, "waystone key id")), aead: aead}, nil
}

func derive(secret []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte(purpose))
	return mac.Sum(nil)
}
