// Package store keeps waypoints, saved states and posts in SQLite or PostgreSQL. It owns the schema,
// and decides who may save an actor. The requests that it answers are described in persist.proto.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// Memory is the URL of a private database that lasts until it is closed. It is for tests, and works
// inside testing/synctest.
const Memory = "sqlite::memory:"

// Store is an open database. It is safe for concurrent use, and beside other processes.
type Store struct {
	db      *sql.DB
	dialect *dialect
	name    string
	warning string
}

// dialect is all that differs between the databases, once they are open.
type dialect struct {
	// columnTypes turns the NAME and BYTES of a migration into column types.
	columnTypes *strings.Replacer
	// lockSchema keeps other workers from migrating until the transaction ends.
	lockSchema string
	// countVersionTables is 1 if the schema_version table exists.
	countVersionTables string
	// shareWaypoints and seizeWaypoints keep page writes and erasures apart.
	shareWaypoints, seizeWaypoints string
	// forUpdate and skipLocked end a SELECT that locks its rows, waiting for them or not.
	forUpdate, skipLocked string
	// pageRows selects the rows that pageArgs encodes, as character_id, scene, page and bits.
	pageRows string
	pageArgs func([]pageRow) []any
	// inList tests a column against the list that listArg encodes, as the third parameter.
	inList  string
	listArg func([]string) any
	// blamesRequest tells an error that one request caused from a failure of the database.
	blamesRequest func(error) bool
}

// Open connects to "postgres://…", "sqlite:PATH" or Memory, and brings the schema up to date. Its
// error is one line, and never holds the password.
func Open(ctx context.Context, url string) (*Store, error) {
	var s *Store
	var err error
	switch scheme, path, _ := strings.Cut(url, ":"); {
	case scheme == "sqlite" && path != "":
		s, err = openSQLite(ctx, path)
	case (scheme == "postgres" || scheme == "postgresql") && strings.HasPrefix(path, "//"):
		s, err = openPostgres(ctx, url)
	default:
		return nil, errors.New("the store's URL is of no known kind: use postgres://USER:PASSWORD@HOST/DATABASE or sqlite:PATH")
	}
	if err != nil {
		return nil, err
	}
	if err := s.migrate(ctx); err != nil {
		return nil, s.abandon(err)
	}
	return s, nil
}

// abandon closes a store that could not be set up, and says why.
func (s *Store) abandon(cause error) error {
	_ = s.db.Close() // The cause says more.
	return fmt.Errorf("cannot use %s: %w", s.name, oneLine{adviseOnSQLite(cause)})
}

// String names the database, without its password.
func (s *Store) String() string { return s.name }

// Warning names a setting of the server that endangers confirmed saves, or is empty.
func (s *Store) Warning() string { return s.warning }

// Close closes the database.
func (s *Store) Close() error { return s.db.Close() }

// oneLine is an error whose text has no line breaks.
type oneLine struct{ error }

func (e oneLine) Error() string { return strings.Join(strings.Fields(e.error.Error()), " ") }
func (e oneLine) Unwrap() error { return e.error }
