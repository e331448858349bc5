package login

import (
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
)

// What a request may hold.
const (
	// maxBody, in bytes, fits the largest tokens that identity providers issue.
	maxBody = 16 << 10
	// maxNameRunes bounds a name, counted after normalising.
	maxNameRunes = 32
	// maxCharacterID, in bytes, is what a ticket can carry.
	maxCharacterID = keys.MaxName
	// maxReason, in bytes, is how much of a game's reason for a refusal the player is shown.
	maxReason = 256
	// maxProxyHops is how many entries of X-Forwarded-For are read, from its end.
	maxProxyHops = 16
)

// How often logins are tried. One address gets a tenth of the node's rate, so it cannot starve the
// rest, and a long burst, because a campus or a carrier puts many players behind one.
const (
	// defaultRate is in logins a second, for the node.
	defaultRate = 1000
	// defaultAddressRate is in logins a second, for one IPv4 address or IPv6 /64.
	defaultAddressRate = 100
	// burstSeconds and addressBurstSeconds are how many seconds' worth may come at once.
	burstSeconds        = 5
	addressBurstSeconds = 20
	// maxRate, in logins a second, is more than any node can serve, and keeps a burst within an int.
	maxRate = 1_000_000
	// retryAfter, in seconds, is the wait that a passing refusal asks for.
	retryAfter = "1"
	// preflightAge, in seconds, is how long a browser may remember that its origin is allowed.
	preflightAge = "600"
)

// How long things are good for.
const (
	// ticketLife gives a client time to try several addresses.
	ticketLife = 30 * time.Second
	// nodeSkew is added to it, so that a node whose clock is this far ahead still gives it in full.
	nodeSkew = 10 * time.Second
	// providerSkew is how far the identity provider's clock may differ from ours.
	providerSkew = 30 * time.Second
)

// The game's hooks.
const (
	// hookTimeout bounds one call, with its wait for a turn.
	hookTimeout = 5 * time.Second
	// maxHookCalls is how many calls run at once. One that ignores its timeout keeps its place, so a
	// stuck backend cannot pile up goroutines.
	maxHookCalls = 256
	// warningSpacing keeps an outage from writing a log line for every login.
	warningSpacing = 10 * time.Second
)

// The identity provider's keys.
const (
	// minSecret, in bytes, is the size of HS256's hash. A shorter secret can be guessed offline.
	minSecret = 32
	// maxSecretFile, in bytes, makes naming the wrong file cheap.
	maxSecretFile = 4 << 10
	// maxKeySet, in bytes, and maxKeys leave room for certificate chains and a slow rotation. A token
	// that names no key is tried against them all.
	maxKeySet = 1 << 20
	maxKeys   = 64
	// maxRedirects is how many redirects a fetch follows.
	maxRedirects = 3
	// fetchTimeout bounds a fetch, and so a login that waits for one.
	fetchTimeout = 5 * time.Second
	// fetchSpacing is the least time between fetches, whatever tokens come.
	fetchSpacing = 5 * time.Second
	// refreshInterval is how long a key that the provider withdrew is still trusted.
	refreshInterval = 5 * time.Minute
)
