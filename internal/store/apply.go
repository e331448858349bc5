package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/waystone-engine/waystone/messages"
)

// Result is how one request ended.
type Result struct {
	// Reply has an error for its body if the request failed alone.
	Reply *messages.StoreReply
	// Wake names an actor that has a new post, and no sender to tell it so.
	Wake string
}

// job is a request with its result, which counts only once its transaction has committed.
type job struct {
	request *messages.StoreRequest
	*Result
}

func (j job) fail(err error) {
	j.Reply.Body, j.Wake = &messages.StoreReply_Error{Error: oneLine{err}.Error()}, ""
}

// step does the work of some jobs in a transaction. If it knows which of them failed, its error is a culprit.
type step func(context.Context, tx, []job) error

type culprit struct {
	error
	index int
}

func (c culprit) Unwrap() error { return c.error }

// Apply runs requests in as few transactions as it can, and returns their results in the same order,
// once all have committed. An error means that the database failed: each request may or may not have
// taken effect.
func (s *Store) Apply(ctx context.Context, now time.Time, requests []*messages.StoreRequest) ([]Result, error) {
	results := make([]Result, len(requests))
	var pages, actors, inserts, loners []job
	for i, request := range requests {
		results[i].Reply = &messages.StoreReply{ReplyTo: request.GetReplyTo(), Number: request.GetNumber()}
		j := job{request, &results[i]}
		switch err := validate(request); {
		case err != nil:
			j.fail(fmt.Errorf("invalid request: %w", err))
		case request.GetWritePages() != nil:
			pages = append(pages, j)
		case request.GetInsertPost() != nil:
			inserts = append(inserts, j)
		case request.GetStrike() != nil, request.GetRetryPost() != nil, request.GetSave().GetEraseCharacter() != "":
			// These are rare, and take locks that have no place in the order of the others.
			loners = append(loners, j)
		default:
			actors = append(actors, j)
		}
	}
	if err := s.commit(ctx, now, pages, writePages); err != nil {
		return nil, oneLine{err}
	}
	for _, group := range slices.AppendSeq([][]job{actors, inserts}, slices.Chunk(loners, 1)) {
		// Transactions that lock rows in one order cannot deadlock.
		slices.SortStableFunc(group, func(a, b job) int { return cmp.Compare(Key(a.request), Key(b.request)) })
		if err := s.commit(ctx, now, group, runInTurn); err != nil {
			return nil, oneLine{err}
		}
	}
	return results, nil
}

// Key names the rows that a request locks. Requests with different keys do not wait for each other.
func Key(request *messages.StoreRequest) string {
	return cmp.Or(request.GetWritePages().GetCharacter(), request.GetLoad().GetActor(), request.GetSave().GetActor(),
		request.GetFetchPosts().GetActor(), request.GetInsertPost().GetKey())
}

// commit runs jobs in one transaction. If one of them spoils it, the others are run again without it.
func (s *Store) commit(ctx context.Context, now time.Time, jobs []job, run step) error {
	if len(jobs) == 0 {
		return nil
	}
	err := s.transact(ctx, now.UnixMilli(), func(t tx) error { return run(ctx, t, jobs) })
	if err == nil || !s.dialect.blamesRequest(err) {
		return err
	}
	before, after := jobs[:len(jobs)/2], jobs[len(jobs)/2:]
	if known, ok := errors.AsType[culprit](err); ok || len(jobs) == 1 {
		jobs[known.index].fail(err)
		before, after = jobs[:known.index], jobs[known.index+1:]
	}
	if err := s.commit(ctx, now, before, run); err != nil {
		return err
	}
	return s.commit(ctx, now, after, run)
}

func runInTurn(ctx context.Context, t tx, jobs []job) error {
	for i, j := range jobs {
		if err := t.run(ctx, j); err != nil {
			return culprit{err, i}
		}
	}
	return nil
}

func (t tx) run(ctx context.Context, j job) (err error) {
	var changed bool
	switch body := j.request.GetBody().(type) {
	case *messages.StoreRequest_Load:
		loaded, err := t.load(ctx, body.Load)
		j.Reply.Body = &messages.StoreReply_Loaded{Loaded: loaded}
		return err
	case *messages.StoreRequest_Save:
		saved := &messages.Saved{Version: body.Save.GetVersion()}
		if saved.Outcome, err = t.save(ctx, body.Save); err == nil && body.Save.GetReadCharacter() != "" {
			saved.Pages, err = t.readPages(ctx, body.Save.GetReadCharacter())
		}
		j.Reply.Body = &messages.StoreReply_Saved{Saved: saved}
		return err
	case *messages.StoreRequest_FetchPosts:
		posts, err := t.fetch(ctx, body.FetchPosts)
		j.Reply.Body = &messages.StoreReply_Posts{Posts: posts}
		return err
	case *messages.StoreRequest_ListParked:
		posts, err := t.readPosts(ctx, `parked IS NOT NULL`)
		j.Reply.Body = &messages.StoreReply_Posts{Posts: posts}
		return err
	case *messages.StoreRequest_Strike:
		changed, err = t.strike(ctx, body.Strike)
	case *messages.StoreRequest_InsertPost:
		j.Wake, err = t.insertKeyed(ctx, body.InsertPost)
		changed = j.Wake != ""
	case *messages.StoreRequest_RetryPost:
		j.Wake, err = t.retry(ctx, body.RetryPost.GetId())
		changed = j.Wake != ""
	}
	j.Reply.Body = &messages.StoreReply_PostChanged{PostChanged: &messages.PostChanged{Changed: changed}}
	return err
}
