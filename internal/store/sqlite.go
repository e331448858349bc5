package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// SQLite has one writer at a time, and each transaction begins as that writer, so no lock is named.
var sqliteDialect = &dialect{
	columnTypes:        strings.NewReplacer("NAME", "TEXT", "BYTES", "BLOB"),
	countVersionTables: `SELECT count(*) FROM sqlite_schema WHERE name = 'schema_version'`,
	pageRows: `SELECT value ->> 0 AS character_id, value ->> 1 AS scene, value ->> 2 AS page, value ->> 3 AS bits
		FROM json_each($1)`,
	pageArgs: func(rows []pageRow) []any {
		tuples := make([][4]any, len(rows))
		for i, row := range rows {
			tuples[i] = [4]any{row.character, row.scene, row.index, row.bits}
		}
		return []any{jsonText(tuples)}
	},
	inList:  `IN (SELECT value FROM json_each($3))`,
	listArg: func(list []string) any { return jsonText(list) },
	blamesRequest: func(err error) bool {
		code := sqliteCode(err)
		return code == codes.SQLITE_CONSTRAINT || code == codes.SQLITE_TOOBIG || code == codes.SQLITE_MISMATCH
	},
}

func jsonText[T any](list []T) string {
	text, _ := json.Marshal(list) // Strings and integers always encode.
	return string(text)
}

// sqliteCode returns an error's primary result code, or 0.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}

// adviseOnSQLite says what to do about a file that cannot be written. SQLite does not say which it is.
func adviseOnSQLite(err error) error {
	if code := sqliteCode(err); code == codes.SQLITE_READONLY || code == codes.SQLITE_CANTOPEN {
		return fmt.Errorf("%w: let this user write the file, its -wal and -shm files, and their folder", err)
	}
	return err
}

func openSQLite(ctx context.Context, path string) (*Store, error) {
	s := &Store{dialect: sqliteDialect, name: fmt.Sprintf("SQLite database %q", path)}
	source, inMemory := path, "sqlite:"+path == Memory
	var err error
	if !inMemory {
		source, err = sqliteFile(path)
	}
	if err == nil {
		s.db, err = sql.Open("sqlite", source)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", s.name, oneLine{err})
	}
	// Writers that queue in the pool are woken at once; in SQLite they would poll.
	s.db.SetMaxOpenConns(1)
	if !inMemory {
		if err := useWAL(ctx, s.db); err != nil {
			return nil, s.abandon(err)
		}
	}
	return s, nil
}

// sqliteFile creates the file if it is missing, and returns the driver's name for it. SQLite would
// create it readable by all, and would not say why it could not.
func sqliteFile(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	// An existing file is not opened: closing it would drop the locks that this process holds on it.
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return "", errors.New("it is a folder: name a file in it")
	}
	escaped := strings.NewReplacer("%", "%25", "?", "%3F", "#", "%23").Replace(filepath.ToSlash(path))
	return fmt.Sprintf("file:///%s?_txlock=immediate&_busy_timeout=%d&_synchronous=FULL&_pragma=fullfsync(1)",
		strings.TrimPrefix(escaped, "/"), stallTimeout.Milliseconds()), nil
}

// useWAL turns on the write-ahead log, which the file remembers. If two processes do so at once,
// SQLite fails one of them without waiting.
func useWAL(ctx context.Context, db *sql.DB) error {
	for deadline := time.Now().Add(stallTimeout); ; time.Sleep(busyPause) {
		var mode string
		err := db.QueryRowContext(ctx, `PRAGMA journal_mode = WAL`).Scan(&mode)
		if err == nil && mode != "wal" {
			return fmt.Errorf("its journal mode stays %q: put it on a local disk", mode)
		}
		if sqliteCode(err) != codes.SQLITE_BUSY || time.Now().After(deadline) {
			return err
		}
	}
}
