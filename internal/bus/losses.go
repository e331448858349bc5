package bus

import "sync"

// Lossy is a Bus that can sometimes tell that messages were lost.
type Lossy interface {
	// OnLoss calls notice after a reconnect, and when a slow subscriber's messages are dropped. It
	// must not block.
	OnLoss(notice func()) (cancel func())
}

// Losses is the Lossy part of a Bus. The zero value is ready.
type Losses struct {
	listeners sync.Map // *func() to nothing
}

// OnLoss implements Lossy.
func (l *Losses) OnLoss(notice func()) (cancel func()) {
	l.listeners.Store(&notice, nil)
	return func() { l.listeners.Delete(&notice) }
}

// Report tells every listener of a loss.
func (l *Losses) Report() {
	for key := range l.listeners.Range {
		if notice, ok := key.(*func()); ok {
			(*notice)()
		}
	}
}
