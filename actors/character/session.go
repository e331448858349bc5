package character

import (
	"math"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/internal/lasting"
	"github.com/waystone-engine/waystone/messages"
)

// session is the character's side of its current connection.
type session struct {
	pid    *actor.PID
	rested time.Duration
	// loginSaved is the save that holds the login's number. The connection hears nothing until it
	// commits, so no two clients ever hold one number.
	loginSaved uint64
	// owed says that the connection waits for Attached. It is fresh if it has never had one.
	owed, fresh bool
	// takenOver says that the connection was an owner's which did not hand over, and has not attached since.
	takenOver bool
	// giveUp is when the character logs out unless a connection shows that it lives.
	giveUp time.Time
	probe  lasting.Retry
	former []former
}

// former is an earlier connection.
type former struct {
	peer    *messages.Peer
	closed  *messages.Closed
	repeats int
	retry   lasting.Retry
}

func closed(code messages.CloseCode, reason string) *messages.Closed {
	return &messages.Closed{Code: code, Reason: reason}
}

var (
	displaced  = closed(messages.CloseCode_CLOSE_CODE_DISPLACED, "the character logged in somewhere else")
	superseded = closed(messages.CloseCode_CLOSE_CODE_NODE_UNAVAILABLE, "this link is no longer the character's")
	loggedOut  = closed(messages.CloseCode_CLOSE_CODE_EXPIRED, "the login has ended: log in again")
	deleted    = closed(messages.CloseCode_CLOSE_CODE_REFUSED, "the character was deleted, and its name cannot be used again")
	tooSlow    = closed(messages.CloseCode_CLOSE_CODE_TOO_SLOW, "the client fell too far behind with its events")
)

func (c *character) online() bool { return c.record.GetConnection() != nil }

// isCurrent reports whether a connection is the character's. If not, it tells the connection so.
func (c *character) isCurrent(peer *messages.Peer) bool {
	why := c.session.whyEnded(peer)
	if why == nil && c.online() && proto.Equal(peer, c.record.GetConnection()) {
		return true
	}
	if why == nil {
		why = superseded
	}
	c.end(peer, why)
	return false
}

func (s *session) whyEnded(peer *messages.Peer) *messages.Closed {
	for _, f := range s.former {
		if proto.Equal(f.peer, peer) {
			return f.closed
		}
	}
	return nil
}

func (c *character) end(peer *messages.Peer, why *messages.Closed) {
	c.host.SendTo(clustered.PID(peer), &messages.Ended{Closed: why})
}

func (c *character) attach(attach *messages.Attach) {
	peer, record := attach.GetConnection(), c.record
	switch why := c.session.whyEnded(peer); {
	case why != nil:
		c.end(peer, why)
	case c.erased:
		c.end(peer, deleted)
	case c.online() && proto.Equal(peer, record.GetConnection()):
		c.session.giveUp, c.session.owed = time.Time{}, true
		if c.session.takenOver {
			c.saveAndReadPages()
		}
		c.doubtPlace()
	case attach.GetLogin() == 0:
		c.logIn(attach)
	case attach.GetLogin() < record.GetLogin():
		c.end(peer, displaced)
	case attach.GetLogin() > record.GetLogin():
		c.end(peer, loggedOut)
	case record.GetClosed() != nil:
		c.end(peer, record.GetClosed())
	case attach.GetLink() <= record.GetLink():
		c.end(peer, superseded)
	case c.online():
		c.connect(attach, superseded)
	default:
		c.comeOnline(attach)
	}
}

// connect makes a connection the character's, in place of any other.
func (c *character) connect(attach *messages.Attach, why *messages.Closed) {
	s, record := &c.session, c.record
	switch since := record.GetRestedSinceMs(); {
	case since != 0:
		s.rested = max(c.host.Now().Sub(time.UnixMilli(since)), 0)
	case c.online():
		s.rested = 0
	default:
		s.rested = math.MaxInt32 * time.Millisecond // It has never played.
	}
	c.disconnect(why)
	record.Connection, record.Link, record.RestedSinceMs = attach.GetConnection(), attach.GetLink(), 0
	s.pid, s.owed, s.fresh, s.giveUp = clustered.PID(attach.GetConnection()), true, true, time.Time{}
	c.stream.rewind()
	c.saveAndReadPages()
}

// disconnect tells the current connection, if there is one, that it is over.
func (c *character) disconnect(why *messages.Closed) {
	s := &c.session
	if s.pid == nil {
		return
	}
	s.former = append(s.former, former{peer: c.record.GetConnection(), closed: why, repeats: endedRepeats})
	s.former = slices.Delete(s.former, 0, max(len(s.former)-maxFormer, 0))
	s.pid, c.record.RestedSinceMs = nil, c.host.Now().UnixMilli()
}

func (c *character) detach(detach *messages.Detach) {
	switch {
	case !c.isCurrent(detach.GetConnection()):
	case detach.GetLogout():
		c.logOut(loggedOut)
	default:
		c.disconnect(superseded)
		c.session.giveUp = c.host.Now().Add(linger)
	}
}

// doubtConnection asks the connection to show that it lives, after something that may have ended it unheard.
func (c *character) doubtConnection() {
	if s := &c.session; c.online() && s.giveUp.IsZero() {
		s.giveUp, s.probe = c.host.Now().Add(linger), lasting.Retry{}
	}
}

// reachable reports whether there is a connection that may be told things.
func (c *character) reachable() bool {
	return c.session.pid != nil && c.host.Committed() >= c.session.loginSaved
}

func (c *character) watchConnection() (next time.Time) {
	s, now := &c.session, c.host.Now()
	if lasting.Passed(s.giveUp, now) {
		c.logOut(nil)
	}
	if !s.giveUp.IsZero() && s.pid != nil {
		if s.probe.Due(now) {
			c.host.SendTo(s.pid, &messages.Probe{})
		}
		next = s.probe.At()
	}
	// A connection that has a place keeps it until there is a new one to tell of.
	if s.owed && c.reachable() && (s.fresh || c.visit.place != nil) {
		s.owed, s.fresh = false, false
		c.host.SendTo(s.pid, &messages.Attached{
			Login: c.record.GetLogin(), Stream: c.stream.id, Place: c.visit.place, RestedMs: uint64(s.rested.Milliseconds()),
		})
	}
	for i := range s.former {
		if f := &s.former[i]; f.repeats > 0 {
			if f.retry.Due(now) {
				f.repeats--
				c.end(f.peer, f.closed)
			}
			next = lasting.Earliest(next, f.retry.At())
		}
	}
	return lasting.Earliest(next, s.giveUp)
}
