package lasting

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

// ledger holds the results of commands until their clients have them. It is saved with the state
// that those commands changed, so a repeat finds either both or neither.
type ledger struct {
	callers map[string]*caller
	bytes   int
	pruned  time.Time
	// waiting are the lasting commands whose results wait for a save.
	waiting []waitingResult
}

type caller struct {
	login, settled uint64
	entries        []entry
	bytes          int
	touched        time.Time
}

type entry struct {
	result *messages.Result
	// version is the save that the result waits for, or 0.
	version uint64
}

type waitingResult struct {
	entry
	character string
	login     uint64
}

func (e entry) size() int { return entryBytes + proto.Size(e.result) }

// open returns a character's page of the ledger, less what its client has settled. It returns nil
// for an earlier login than the ledger knows.
func (l *ledger) open(character string, login, settled uint64, now time.Time) *caller {
	c := l.callers[character]
	if c == nil {
		if l.callers == nil {
			l.callers = map[string]*caller{}
		}
		c = &caller{}
		l.callers[character] = c
		l.grow(c, entryBytes+len(character))
	}
	if login < c.login {
		return nil
	}
	newLogin := login > c.login
	if newLogin {
		c.login, c.settled = login, 0
	}
	c.settled, c.touched = max(c.settled, settled), now
	c.entries = slices.DeleteFunc(c.entries, func(e entry) bool {
		gone := newLogin || e.result.GetId() <= c.settled
		if gone {
			l.grow(c, -e.size())
		}
		return gone
	})
	return c
}

func (c *caller) find(id uint64) (entry, bool) {
	for _, e := range c.entries {
		if e.result.GetId() == id {
			return e, true
		}
	}
	return entry{}, false
}

func (l *ledger) record(c *caller, e entry) {
	c.entries = append(c.entries, e)
	l.grow(c, e.size())
}

func (l *ledger) grow(c *caller, bytes int) { c.bytes, l.bytes = c.bytes+bytes, l.bytes+bytes }

// full reports whether a caller must wait. One with no results is not held up by others, unless
// the ledger is at twice its size.
func (l *ledger) full(c *caller) bool {
	return c.bytes > maxCallerBytes || l.bytes > maxLedgerBytes && len(c.entries) > 0 || l.bytes > 2*maxLedgerBytes
}

func (l *ledger) prune(now time.Time) {
	if now.Sub(l.pruned) < time.Second {
		return
	}
	l.pruned = now
	maps.DeleteFunc(l.callers, func(_ string, c *caller) bool {
		gone := now.Sub(c.touched) > callerLife
		if gone {
			l.bytes -= c.bytes
		}
		return gone
	})
}

func (l *ledger) capture(now time.Time) []*messages.Caller {
	l.prune(now)
	callers := make([]*messages.Caller, 0, len(l.callers))
	for character, c := range l.callers {
		saved := &messages.Caller{Character: character, Login: c.login, Settled: c.settled, TouchedMs: c.touched.UnixMilli()}
		for _, e := range c.entries {
			saved.Results = append(saved.Results, e.result)
		}
		callers = append(callers, saved)
	}
	return callers
}

func (l *ledger) restore(callers []*messages.Caller, now time.Time) {
	for _, saved := range callers {
		c := l.open(saved.GetCharacter(), saved.GetLogin(), saved.GetSettled(), time.UnixMilli(saved.GetTouchedMs()))
		for _, result := range saved.GetResults() {
			l.record(c, entry{result: result})
		}
	}
	l.prune(now)
}
