// Package gate owns what a node's transports have in common: the limits on handshakes and packets,
// the reasons for a drop, and the times at which packets are taken.
package gate

import (
	"errors"
	"net/netip"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/ratelimit"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport/wire"
)

// Reason is a value of the label of stats.Node.PacketsDropped.
type Reason string

// The reasons. docs/protocol.md says what each means.
const (
	Malformed        Reason = "malformed"
	Forged           Reason = "forged"
	Replayed         Reason = "replayed"
	Version          Reason = "version"
	UnknownLink      Reason = "unknown_link"
	PacketRate       Reason = "packet_rate"
	SendFailed       Reason = "send_failed"
	SlowReader       Reason = "slow_reader"
	BadUpgrade       Reason = "bad_upgrade"
	Refused          Reason = "refused"
	HandshakeRate    Reason = "handshake_rate"
	HandshakeBacklog Reason = "handshake_backlog"
	HandshakeTimeout Reason = "handshake_timeout"
	TicketMalformed  Reason = "ticket_malformed"
	TicketUnknownKey Reason = "ticket_unknown_key"
	TicketForged     Reason = "ticket_forged"
	TicketExpired    Reason = "ticket_expired"
)

// ReasonFor names an error of the wire or keys package.
func ReasonFor(err error) Reason {
	switch {
	case errors.Is(err, wire.ErrForged):
		return Forged
	case errors.Is(err, wire.ErrReplayed):
		return Replayed
	case errors.Is(err, wire.ErrVersion):
		return Version
	case errors.Is(err, keys.ErrMalformed):
		return TicketMalformed
	case errors.Is(err, keys.ErrUnknownKey):
		return TicketUnknownKey
	case errors.Is(err, keys.ErrForged):
		return TicketForged
	case errors.Is(err, keys.ErrExpired):
		return TicketExpired
	}
	return Malformed
}

// Gate is one transport's limits and counters. It is safe for concurrent use.
type Gate struct {
	BytesIn, BytesOut prometheus.Counter

	dropped   *prometheus.CounterVec
	addresses *ratelimit.Limiter
}

// New returns a gate that counts in figures, unless that is nil.
func New(figures *stats.Node) *Gate {
	if figures == nil {
		figures = stats.NewNode()
	}
	return &Gate{
		BytesIn: figures.BytesIn, BytesOut: figures.BytesOut, dropped: figures.PacketsDropped,
		addresses: ratelimit.New(handshakesPerSecond, handshakeBurst),
	}
}

// Drop counts one packet or handshake.
func (g *Gate) Drop(reason Reason) { g.DropMany(reason, 1) }

// DropMany counts n packets.
func (g *Gate) DropMany(reason Reason, n int) {
	g.dropped.WithLabelValues(string(reason)).Add(float64(n))
}

// AllowHandshake says whether from may start another handshake, and counts a refusal.
func (g *Gate) AllowHandshake(now time.Time, from netip.Addr) bool {
	allowed := g.addresses.Allow(now, from)
	if !allowed {
		g.Drop(HandshakeRate)
	}
	return allowed
}

// PacketLimit is one link's limit on authentic packets. The zero value has its whole burst.
type PacketLimit struct {
	// paid is when the rate will have paid for the packets so far.
	paid time.Time
}

// Allow counts a packet, unless it is over the limit.
func (l *PacketLimit) Allow(now time.Time) bool {
	const each = time.Second / packetsPerSecond
	if l.paid.Before(now) {
		l.paid = now
	}
	if l.paid.Sub(now) > (packetBurst-1)*each {
		return false
	}
	l.paid = l.paid.Add(each)
	return true
}

// UntilRound is the time from now to the next round of packets. Rounds are aligned to the wall
// clock, so that one comes just before each thirtieth of a second, where shards tick.
func UntilRound(now time.Time) time.Duration {
	const second = int64(time.Second)
	intoSecond := int64(now.Add(roundLead).Nanosecond())
	round := intoSecond*roundsPerSecond/second + 1
	return time.Duration((round*second+roundsPerSecond-1)/roundsPerSecond - intoSecond)
}
