package cluster

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/clustered"
)

type member struct {
	memberRecord
	name     string
	revision uint64
	// heard is when this node first saw that revision, by its own clock.
	heard time.Time
}

func (m member) public() clustered.Member {
	return clustered.Member{Name: m.name, Address: m.Address, UDP: m.UDP, HTTP: m.HTTP, Load: m.Load, Draining: m.Draining}
}

// view is the members at one poll, sorted by name. It never changes.
type view struct {
	members []member
	at      time.Time
}

// next makes the view of a later poll. It leaves out records that no node can have written.
func (v *view) next(now time.Time, entries []bus.Entry) *view {
	next := &view{at: now, members: make([]member, 0, len(entries))}
	for _, entry := range entries {
		m := member{name: entry.Key, revision: entry.Revision, heard: now}
		if json.Unmarshal(entry.Value, &m.memberRecord) != nil || !isAddress(m.Address) || clustered.NodeName(m.Address) != m.name {
			continue
		}
		if old, ok := v.find(m.Address); ok && old.revision == m.revision {
			m.heard = old.heard
		}
		next.members = append(next.members, m)
	}
	slices.SortFunc(next.members, func(a, b member) int { return strings.Compare(a.name, b.name) })
	return next
}

func (v *view) named(name string) (member, bool) {
	at, ok := slices.BinarySearchFunc(v.members, name, func(m member, name string) int { return strings.Compare(m.name, name) })
	if !ok {
		return member{}, false
	}
	return v.members[at], true
}

func (v *view) find(address string) (member, bool) {
	m, ok := v.named(clustered.NodeName(address))
	return m, ok && m.Address == address
}

func (v *view) has(address string) bool {
	_, ok := v.find(address)
	return ok
}

// takes says whether a member can be given an actor of a kind.
func (v *view) takes(m member, kind string) bool {
	return !m.Draining && v.at.Sub(m.heard) < suspectAfter && slices.Contains(m.Kinds, kind)
}

// due is when a member is evicted if it stays silent. Silence before trusted does not count, because
// the fault may have been the observer's or the bus's.
func (m member) due(trusted time.Time) time.Time {
	if m.heard.After(trusted) {
		trusted = m.heard
	}
	return trusted.Add(evictAfter)
}
