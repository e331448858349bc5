package store

import (
	"context"
	"database/sql"
)

// tx is one transaction.
type tx struct {
	*dialect
	sql *sql.Tx
	// nowMs is the worker's clock, as Unix time.
	nowMs int64
}

// transact commits what work did, unless it fails.
func (s *Store) transact(ctx context.Context, nowMs int64, work func(tx) error) error {
	inner, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = inner.Rollback() }() // It does nothing after a commit.
	if err := work(tx{s.dialect, inner, nowMs}); err != nil {
		return err
	}
	return inner.Commit()
}

// exec runs a statement, unless the dialect has none for the job.
func (t tx) exec(ctx context.Context, statement string, args ...any) error {
	if statement == "" {
		return nil
	}
	_, err := t.sql.ExecContext(ctx, statement, args...)
	return err
}

// change runs a statement and returns how many rows it changed.
func (t tx) change(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := t.sql.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// row scans a query's first row, and says whether there was one.
func (t tx) row(ctx context.Context, into []any, query string, args ...any) (found bool, err error) {
	err = t.each(ctx, into, func() { found = true }, query, args...)
	return found, err
}

// each scans every row of a query into the same variables, and calls visit after each.
func (t tx) each(ctx context.Context, into []any, visit func(), query string, args ...any) error {
	rows, err := t.sql.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }() // Err reports the same.
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// blob keeps an empty value from being written as NULL.
func blob(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
