// Package ratelimit owns the limit on how often one network address may do something. It uses
// fixed memory, whatever number of addresses it sees, and has no clock or goroutine.
package ratelimit

import (
	"hash/maphash"
	"net/netip"
	"sync"
	"time"
)

// Limiter keeps a token bucket for each IPv4 address and each IPv6 /64. It is safe for concurrent
// use, and does not allocate.
//
// When its table is crowded it forgets the address that owes the least. So a flood from many
// addresses neither locks out a newcomer nor frees a heavy sender; bound the total separately.
type Limiter struct {
	interval time.Duration // earns one token
	capacity time.Duration // fills an empty bucket
	seed     maphash.Seed  // secret, so that nobody can choose whose set to crowd

	mu     sync.Mutex
	origin time.Time
	table  [sets][ways]bucket
}

// bucket is a token bucket kept as one time: when it will be full again, since the origin.
type bucket struct {
	source [16]byte
	fullAt time.Duration
}

// New returns a limiter that allows each address burst events at once, and perSecond on average. A
// rate that is not positive turns the limit off.
func New(perSecond float64, burst int) *Limiter {
	l := &Limiter{seed: maphash.MakeSeed()}
	if perSecond > 0 {
		tokens := float64(max(1, burst))
		l.interval = time.Duration(min(1/perSecond, maxDebt/tokens) * float64(time.Second))
		l.capacity = l.interval * time.Duration(tokens)
	}
	return l
}

// Allow takes a token from addr's bucket, and reports whether there was one. A refusal costs the
// address nothing. All invalid addresses share a bucket.
func (l *Limiter) Allow(now time.Time, addr netip.Addr) bool {
	if l.interval == 0 {
		return true
	}
	source := sourceOf(addr)
	set := &l.table[maphash.Comparable(l.seed, source)%sets]

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.origin.IsZero() {
		l.origin = now
	}
	elapsed := max(0, now.Sub(l.origin))
	b := find(set, source)
	fullAt := max(b.fullAt, elapsed) + l.interval
	if fullAt-elapsed > l.capacity {
		return false
	}
	b.fullAt = fullAt
	return true
}

// find returns source's bucket. If there is none, a full one replaces the set's fullest.
func find(set *[ways]bucket, source [16]byte) *bucket {
	fullest := &set[0]
	for i := range set {
		b := &set[i]
		if b.source == source {
			return b
		}
		if b.fullAt < fullest.fullAt {
			fullest = b
		}
	}
	*fullest = bucket{source: source}
	return fullest
}

func sourceOf(addr netip.Addr) [16]byte {
	source := addr.As16()
	if !addr.Unmap().Is4() {
		clear(source[ipv6Prefix/8:])
	}
	return source
}
