package client

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/messages"
)

// takeMessage routes one message of the reliable channel.
func (c *Client) takeMessage(l *line, data []byte) {
	var m messages.ToClient
	if proto.Unmarshal(data, &m) != nil || m.GetBody() == nil {
		c.counters.unknown++
		return
	}
	if !l.welcomed && m.GetWelcome() == nil && m.GetClosed() == nil {
		l.drop(errors.New("the node spoke before its welcome"))
		return
	}
	switch body := m.GetBody().(type) {
	case *messages.ToClient_Welcome:
		c.switchTo(l, body.Welcome)
	case *messages.ToClient_Resume:
		c.resume.pass = body.Resume
	case *messages.ToClient_View:
		c.takeView(l, body.View)
	case *messages.ToClient_Delivery:
		c.takeDelivery(body.Delivery)
	case *messages.ToClient_Refused:
		c.takeResult(body.Refused)
	case *messages.ToClient_Budget:
		c.budget = budget{body.Budget, l.now}
	case *messages.ToClient_Redirect:
		c.resume.owed = true
		c.watchLink(l.now)
	case *messages.ToClient_Closed:
		l.closed = body.Closed
	}
}

func (c *Client) takeView(l *line, v *messages.View) {
	if cmp.Or(cmp.Compare(v.GetVisit(), c.view.GetVisit()), cmp.Compare(v.GetEpoch(), c.view.GetEpoch())) < 0 {
		l.viewing, l.decoder = false, snapshot.Decoder{}
		return
	}
	scene := v.GetScene()
	rate, quantum := int(scene.GetTickRate()), scene.GetQuantum()
	if rate < 1 || rate > maxTickRate || !(quantum > 0) || math.IsInf(quantum, 0) {
		c.end(&CloseError{Code: ClosedProtocol, Reason: fmt.Sprintf("scene %q has a tick rate of %d and a quantum of %v", scene.GetName(), rate, quantum)})
		return
	}

	view := View{
		Shard: v.GetShard(), Scene: scene.GetName(), Node: v.GetNode(), Entity: v.GetEntity(),
		TickRate: rate, ViewRadius: scene.GetViewRadius(),
	}
	delay := c.options.delayAt(rate)
	c.view, l.viewing = v, true
	c.next = &timeline{
		id: c.next.id + 1, view: view, quantum: quantum, delay: delay, firstInput: c.lastInput + 1, clock: newClock(rate, delay),
	}
	c.inputs.Reset(v.GetNumber())
	l.decoder.Reset(v.GetNumber())
	if tell := c.options.OnView; tell != nil {
		c.notify(func() { tell(view) })
	}
	_ = l.Unreliable(l.early) // The node builds on no snapshot that travels with its View.
}

func (c *Client) takeSnapshot(now time.Time, s *snapshot.Snapshot) {
	if !s.Late {
		limit := 1
		if c.buffering {
			limit = maxBuffered
		}
		c.next.add(now, s, limit)
		c.counters.snapshot(now)
		first := c.shown == nil
		c.shown = c.next
		if first && c.spawn != nil {
			close(c.ready)
		}
		if c.options.OnSnapshot != nil && !c.snapshotQueued {
			c.snapshotQueued = true
			c.notify(c.tellSnapshot)
		}
	}
	for _, cosmetic := range s.Cosmetics {
		if tell := c.eventCallback(cosmetic.Type, cosmetic.Payload); tell != nil {
			c.callbacks.add(tell, maxCosmeticBacklog)
		}
	}
}

func (c *Client) onSnapshot() {
	c.mu.Lock()
	c.snapshotQueued = false
	c.mu.Unlock()
	c.options.OnSnapshot()
}

// notify queues a callback that must not be lost.
func (c *Client) notify(f func()) {
	if c.err == nil && !c.callbacks.add(f, maxCallbacks) {
		c.end(&CloseError{Code: ClosedTooSlow, Reason: fmt.Sprintf("%d callbacks are waiting: do slow work outside them", maxCallbacks)})
	}
}
