package store

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// Sweep returns the recipients of some posts that are due a wake-up, and whether there may be more.
// It puts off each of those posts' next wake-up, twice as long as the last time, so that workers
// share the work and posts that stay cannot crowd out new ones.
func (s *Store) Sweep(ctx context.Context, now time.Time) (actors []string, more bool, err error) {
	backoff := fmt.Sprintf(`CASE WHEN backoff_ms = 0 THEN %d WHEN backoff_ms * 2 < %[2]d THEN backoff_ms * 2 ELSE %[2]d END`,
		firstBackoff.Milliseconds(), maxBackoff.Milliseconds())
	err = s.transact(ctx, now.UnixMilli(), func(t tx) error {
		var actor string
		return t.each(ctx, []any{&actor}, func() { actors = append(actors, actor) }, fmt.Sprintf(
			`UPDATE posts SET backoff_ms = %[1]s, wake_ms = CAST($1 AS BIGINT) + %[1]s WHERE (sender, number) IN (
				SELECT sender, number FROM posts WHERE parked IS NULL AND wake_ms <= $1 ORDER BY wake_ms LIMIT %d%s
			) RETURNING recipient`, backoff, sweepCount, t.skipLocked), t.nowMs)
	})
	if err != nil {
		return nil, false, oneLine{err}
	}
	more = len(actors) == sweepCount
	slices.Sort(actors)
	return slices.Compact(actors), more, nil
}

// Backlog is the posts that have not been taken. Counting stops at 10,000.
type Backlog struct {
	// Waiting counts the posts that are due and not parked. Oldest is how long the first has been due.
	Waiting int
	Oldest  time.Duration
	Parked  int
}

// Backlog counts the posts of the whole database.
func (s *Store) Backlog(ctx context.Context, now time.Time) (Backlog, error) {
	var backlog Backlog
	var oldestMs int64
	err := s.db.QueryRowContext(ctx, `SELECT count(*), coalesce(min(ready_ms), $1),
			(SELECT count(*) FROM (SELECT 1 FROM posts WHERE parked IS NOT NULL LIMIT $2) AS parked)
		FROM (SELECT ready_ms FROM posts WHERE parked IS NULL AND ready_ms <= $1 ORDER BY ready_ms LIMIT $2) AS due`,
		now.UnixMilli(), backlogCount).Scan(&backlog.Waiting, &oldestMs, &backlog.Parked)
	if err != nil {
		return Backlog{}, oneLine{err}
	}
	backlog.Oldest = time.Duration(now.UnixMilli()-oldestMs) * time.Millisecond
	return backlog, nil
}

// Prune forgets some idempotency keys that are over 30 days old, and says whether there may be more.
func (s *Store) Prune(ctx context.Context, now time.Time) (more bool, err error) {
	err = s.transact(ctx, now.UnixMilli(), func(t tx) error {
		pruned, err := t.change(ctx, `DELETE FROM post_keys WHERE key IN (SELECT key FROM post_keys WHERE used_ms < $1 LIMIT $2`+t.skipLocked+`)`,
			t.nowMs-keyLifetime.Milliseconds(), pruneCount)
		more = pruned == pruneCount
		return err
	})
	if err != nil {
		return false, oneLine{err}
	}
	return more, nil
}
