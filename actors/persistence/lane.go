package persistence

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/internal/mailbox"
	"github.com/waystone-engine/waystone/messages"
)

// task is a request that the worker has taken.
type task struct {
	request *messages.StoreRequest
	// replyTo is the subject of its reply.
	replyTo string
	size    int
	arrived time.Time
}

// committed tells a lane that its batch has been answered. err is the database's failure, if any.
type committed struct{ err error }

// finish tells a lane to stop once it has answered all that it holds.
type finish struct{}

func (committed) Essential() {}
func (finish) Essential()    {}

// lane is an actor that keeps one batch in flight. A batch is whatever arrived while the last one
// ran, so a lone request waits for nothing and a burst shares a commit.
type lane struct {
	worker    *worker
	batchSize int

	queue     []*task
	busy      bool
	finishing bool
	// pause is how long the lane rests if the database fails the next batch.
	pause time.Duration
}

func (w *worker) spawnLanes(count, batchSize int) []*actor.PID {
	props := mailbox.Props(func() actor.Actor { return &lane{worker: w, batchSize: batchSize, pause: firstPause} },
		mailbox.Options{Limit: maxQueued, Inline: true})
	lanes := make([]*actor.PID, count)
	w.running.Add(count)
	for i := range lanes {
		lanes[i] = w.system.Root.Spawn(props)
	}
	return lanes
}

func (l *lane) Receive(ctx actor.Context) {
	switch msg := ctx.Message().(type) {
	case *task:
		l.queue = append(l.queue, msg)
		l.advance(ctx)
	case committed:
		l.settle(msg.err)
		l.advance(ctx)
	case finish:
		l.finishing = true
		l.advance(ctx)
	case *actor.Stopped:
		l.worker.running.Done()
	}
}

func (l *lane) settle(err error) {
	l.busy = false
	if err == nil {
		l.pause = firstPause
		return
	}
	l.pause = min(2*l.pause, maxPause)
	if l.finishing {
		l.worker.refuse(l.queue, err)
		l.queue = nil
	}
}

// advance starts the next batch, unless one is in flight.
func (l *lane) advance(ctx actor.Context) {
	if l.busy {
		return
	}
	batch := l.nextBatch(time.Now())
	if len(batch) == 0 {
		if l.finishing {
			ctx.Stop(ctx.Self())
		}
		return
	}
	l.busy = true
	worker, self, pause := l.worker, ctx.Self(), l.pause
	worker.running.Go(func() {
		err := worker.commit(batch)
		if err != nil {
			worker.rest(pause)
		}
		worker.system.Root.Send(self, committed{err})
	})
}

// nextBatch takes tasks from the head of the queue, and drops those that have waited too long.
func (l *lane) nextBatch(now time.Time) (batch []*task) {
	for size := 0; len(l.queue) > 0 && len(batch) < l.batchSize && size < batchBytes; {
		next := l.queue[0]
		l.queue[0], l.queue = nil, l.queue[1:]
		if now.Sub(next.arrived) > maxWait {
			l.worker.figures.queue(-1, -next.size)
			l.worker.drop(dropStale)
			continue
		}
		batch, size = append(batch, next), size+next.size
	}
	return batch
}
