package cluster

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// gate holds named actors after the process was paused, until a heartbeat has shown whether the node
// is still a member. Each actor checks the clock itself before each message, because after a pause it
// may run before any goroutine that could warn it.
type gate struct {
	life   context.Context
	born   time.Time
	onShut func()

	// openUntil is the time since born up to which actors pass without a lock.
	openUntil atomic.Int64
	// frozen is set during Node.Pause, and closed at its end.
	frozen atomic.Pointer[chan struct{}]

	mu     sync.Mutex
	opened chan struct{} // nil while open
	shutAt time.Time
}

func (g *gate) extend() { g.openUntil.Store(int64(time.Since(g.born) + stallAfter)) }

// open lets actors pass, whatever held them.
func (g *gate) open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.openLocked()
}

func (g *gate) openLocked() {
	g.extend()
	if g.opened != nil {
		close(g.opened)
		g.opened = nil
	}
}

func (g *gate) lapsed() bool { return int64(time.Since(g.born)) >= g.openUntil.Load() }

// pass waits while the gate is shut. It returns false once the incarnation is over.
func (g *gate) pass() bool {
	for g.stand() {
		if !g.lapsed() {
			return true
		}
		if opened := g.check(); opened != nil {
			select {
			case <-opened:
			case <-g.life.Done():
			}
		}
	}
	return false
}

// check shuts the gate if the pulse has stopped, and keeps it open for longer if not. It returns
// nil if the gate is open.
func (g *gate) check() (opened <-chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.opened != nil:
	case g.lapsed():
		g.opened, g.shutAt = make(chan struct{}), time.Now()
		g.onShut()
	default:
		g.extend()
	}
	return g.opened
}

// judge takes the outcome of a heartbeat. One that began before a pause says nothing of the time after it.
func (g *gate) judge(began time.Time, committed bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened == nil || began.Before(g.shutAt) {
		return
	}
	if committed && time.Since(began) < evictAfter || !committed && time.Since(g.shutAt) >= stallPatience {
		g.openLocked()
	}
}

// stand waits for the end of a Node.Pause. It returns false once the incarnation is over.
func (g *gate) stand() bool {
	if frozen := g.frozen.Load(); frozen != nil {
		select {
		case <-*frozen:
		case <-g.life.Done():
		}
	}
	return g.life.Err() == nil
}

func (n *incarnation) Pause() (resume func()) {
	frozen := make(chan struct{})
	if !n.gate.frozen.CompareAndSwap(nil, &frozen) {
		return func() {}
	}
	return sync.OnceFunc(func() {
		n.gate.frozen.Store(nil)
		close(frozen)
	})
}
