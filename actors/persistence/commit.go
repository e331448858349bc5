package persistence

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// commit gives a batch to the store, and answers it once the store has returned. Its error is the
// database's: the failure of a single request is only that request's answer.
func (w *worker) commit(batch []*task) error {
	requests := make([]*messages.StoreRequest, len(batch))
	for i, task := range batch {
		requests[i] = task.request
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	start := time.Now()
	results, err := w.config.Store.Apply(ctx, start, requests)
	w.health.committed(err)
	if err != nil {
		w.refuse(batch, err)
		return err
	}
	w.figures.observeCommit(time.Since(start))

	var wake []string
	for i, result := range results {
		if failure := result.Reply.GetError(); failure != "" {
			w.health.failedAlone(batch[i].request, failure)
		}
		w.answer(batch[i], result.Reply)
		if result.Wake != "" {
			wake = append(wake, result.Wake)
		}
	}
	slices.Sort(wake)
	w.wake(slices.Compact(wake))
	return nil
}

// refuse answers tasks with the database's failure.
func (w *worker) refuse(tasks []*task, err error) {
	failure := &messages.StoreReply_Error{Error: strings.ToValidUTF8("the database failed: "+err.Error(), "?")}
	for _, task := range tasks {
		w.answer(task, &messages.StoreReply{ReplyTo: task.request.GetReplyTo(), Number: task.request.GetNumber(), Body: failure})
	}
}

func (w *worker) answer(task *task, reply *messages.StoreReply) {
	w.figures.queue(-1, -task.size)
	w.figures.count(reply)
	if task.replyTo != "" {
		w.publish(task.replyTo, reply)
	}
}

func (w *worker) wake(actors []string) {
	if len(actors) > 0 {
		w.figures.wakes.Add(int64(len(actors)))
		w.publish(w.config.Subjects.Wake(), &messages.Wake{Actors: actors})
	}
}
