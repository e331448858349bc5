package mailbox

import (
	"sync"

	"github.com/asynkron/protoactor-go/actor"
)

// box is one actor's mailbox. Whoever sets running is the only one to run the actor until it clears it.
type box struct {
	options *Options
	invoker actor.MessageInvoker
	context actor.Context
	guard   *guard
	// drain is bound once, because a go statement with a receiver allocates.
	drain func()

	mu           sync.Mutex
	system, user ring
	started      bool
	running      bool
	closed       bool
}

func (b *box) RegisterHandlers(invoker actor.MessageInvoker, _ actor.Dispatcher) {
	b.invoker = invoker
	b.context, _ = invoker.(actor.Context)
	b.guard, _ = b.context.Actor().(*guard)
	b.drain = func() {
		growStack(0)
		for idle := false; !idle; {
			idle = b.runTurn()
		}
	}
}

// growStack has a new goroutine's stack grow once, while there is nothing on it to move.
//
//go:noinline
func growStack(at int) byte {
	var room [firstStack]byte
	return room[at]
}

// Start comes after Started was posted. An actor can be found by its id before then.
func (b *box) Start() {
	b.mu.Lock()
	b.started = true
	b.unlockAndWake()
}

func (b *box) UserMessageCount() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.user.count
}

func (b *box) PostSystemMessage(message any) {
	b.mu.Lock()
	b.system.push(message)
	b.unlockAndWake()
}

func (b *box) PostUserMessage(message any) {
	content := actor.UnwrapEnvelopeMessage(message)
	_, lazy := content.(Lazy)

	b.mu.Lock()
	if b.closed {
		b.mu.Unlock()
		return
	}
	if b.user.count >= b.options.Limit && !isEssential(content) {
		b.mu.Unlock()
		if b.options.Stats != nil {
			b.options.Stats.MessagesDropped.WithLabelValues("mailbox_full").Inc()
		}
		return
	}
	b.user.push(message)
	if b.options.Stats != nil {
		b.options.Stats.MailboxDepth.Observe(b.user.count)
	}
	if lazy && 2*b.user.count < b.options.Limit {
		b.mu.Unlock()
		return
	}
	b.unlockAndWake()
}

func isEssential(message any) bool {
	switch message.(type) {
	case Essential, *actor.PoisonPill:
		return true
	}
	return false
}

func (b *box) unlockAndWake() {
	wake := b.started && !b.running
	b.running = b.running || wake
	b.mu.Unlock()
	if wake && (!b.options.Inline || !b.runTurn()) {
		go b.drain()
	}
}

// runTurn handles a bounded number of messages, and says whether that left the actor idle.
func (b *box) runTurn() (idle bool) {
	for range inlineTurn {
		b.mu.Lock()
		if b.guard.stopped {
			b.closed, b.user = true, ring{}
		}
		switch {
		case b.system.count > 0:
			message := b.system.pop()
			b.mu.Unlock()
			b.invokeSystem(message)
		case b.user.count > 0:
			message := b.user.pop()
			b.mu.Unlock()
			b.invoker.InvokeUserMessage(message)
		default:
			b.running = false
			b.mu.Unlock()
			return true
		}
	}
	return false
}

// invokeSystem is guarded too, because a future's continuation runs outside Receive.
func (b *box) invokeSystem(message any) {
	defer b.guard.catch(b.context)
	if _, suspends := message.(actor.MailboxMessage); !suspends {
		b.invoker.InvokeSystemMessage(message)
	}
}
