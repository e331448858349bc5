package store

import (
	"context"
	"embed"
	"fmt"
)

// migrations are applied in the order of their names. A released one never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the missing migrations in one transaction. It writes even if none is missing, so
// that a database that cannot be written is found at start-up.
func (s *Store) migrate(ctx context.Context) error {
	files, err := migrations.ReadDir("migrations")
	if err != nil {
		return err
	}
	return s.transact(ctx, 0, func(t tx) error {
		version, err := t.lockVersion(ctx)
		if err != nil {
			return err
		}
		if version < 0 || version > len(files) {
			return fmt.Errorf("its schema is version %d and this program knows only up to %d: run a newer release", version, len(files))
		}
		for _, file := range files[version:] {
			script, err := migrations.ReadFile("migrations/" + file.Name())
			if err == nil {
				err = t.exec(ctx, t.columnTypes.Replace(string(script)))
			}
			if err != nil {
				return fmt.Errorf("migration %s: %w", file.Name(), err)
			}
		}
		return t.exec(ctx, `UPDATE schema_version SET version = $1`, len(files))
	})
}

// lockVersion returns the schema's version, which nobody else can change until the transaction ends.
func (t tx) lockVersion(ctx context.Context) (version int, err error) {
	if err := t.exec(ctx, t.lockSchema); err != nil {
		return 0, err
	}
	var tables int
	if _, err := t.row(ctx, []any{&tables}, t.countVersionTables); err != nil {
		return 0, err
	}
	if tables == 0 {
		return 0, t.exec(ctx, `CREATE TABLE schema_version (version INTEGER NOT NULL); INSERT INTO schema_version VALUES (0)`)
	}
	_, err = t.row(ctx, []any{&version}, `SELECT version FROM schema_version`)
	return version, err
}
