package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// The first key of each advisory lock is "ways" in ASCII.
var postgresDialect = &dialect{
	// Names compare as bytes, as in SQLite, whatever the server's locale.
	columnTypes: strings.NewReplacer("NAME", `TEXT COLLATE "C"`, "BYTES", "BYTEA"),
	lockSchema: `SET LOCAL lock_timeout = 0; SET LOCAL statement_timeout = 0;
		SELECT pg_advisory_xact_lock(2002876787, 1)`,
	countVersionTables: `SELECT count(*) FROM pg_tables WHERE tablename = 'schema_version' AND schemaname = current_schema()`,
	shareWaypoints:     `SELECT pg_advisory_xact_lock_shared(2002876787, 2)`,
	seizeWaypoints:     `SELECT pg_advisory_xact_lock(2002876787, 2)`,
	forUpdate:          ` FOR UPDATE`,
	skipLocked:         ` FOR UPDATE SKIP LOCKED`,
	pageRows: `SELECT * FROM unnest($1::text[], $2::text[], $3::integer[], $4::bigint[])
		AS given (character_id, scene, page, bits)`,
	pageArgs: func(rows []pageRow) []any {
		characters, scenes := make([]string, len(rows)), make([]string, len(rows))
		indexes, bits := make([]int32, len(rows)), make([]int64, len(rows))
		for i, row := range rows {
			characters[i], scenes[i], indexes[i], bits[i] = row.character, row.scene, int32(row.index), row.bits
		}
		return []any{characters, scenes, indexes, bits}
	},
	inList:  `= ANY($3)`,
	listArg: func(list []string) any { return list },
	blamesRequest: func(err error) bool {
		// Bad data, a constraint, a deadlock, a limit, a locked row, a trigger.
		codes := []string{"22", "23", "40", "54", "55P03", "P0"}
		failure, ok := errors.AsType[*pgconn.PgError](err)
		return ok && slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(failure.Code, code) })
	},
}

func openPostgres(ctx context.Context, url string) (*Store, error) {
	config, err := parsePostgres(url)
	if err != nil {
		return nil, err
	}
	s := &Store{
		db:      stdlib.OpenDB(*config),
		dialect: postgresDialect,
		name: fmt.Sprintf("PostgreSQL database %q at %s",
			config.Database, net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))),
	}
	s.db.SetMaxOpenConns(postgresConnections)
	s.db.SetMaxIdleConns(postgresConnections)

	var encoding, unsafe string
	err = s.db.QueryRowContext(ctx, `SELECT current_setting('server_encoding'), coalesce(string_agg(name, ' and '), '')
		FROM unnest(ARRAY['fsync', 'full_page_writes']) AS name WHERE current_setting(name) <> 'on'`).Scan(&encoding, &unsafe)
	if err != nil {
		return nil, s.abandon(err)
	}
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return nil, s.abandon(fmt.Errorf("its encoding %s cannot hold every name: create it with ENCODING 'UTF8'", encoding))
	}
	if unsafe != "" {
		s.warning = fmt.Sprintf("PostgreSQL runs with %s off, so a power cut can lose confirmed saves: turn on %[1]s", unsafe)
	}
	return s, nil
}

// parsePostgres never quotes a URL that it refuses: nobody can tell which part of it is the password.
func parsePostgres(url string) (*pgx.ConnConfig, error) {
	const advice = "write postgres://USER:PASSWORD@HOST:PORT/DATABASE, with any of @ / ? # % in a value percent-encoded"
	_, rest, _ := strings.Cut(url, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the store's URL is ambiguous: " + advice)
	}
	config, err := pgx.ParseConfig(url)
	if missing, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the store's URL names a file that cannot be read: %w", oneLine{missing})
	}
	if err != nil {
		return nil, errors.New("the store's URL or one of its options is malformed: " + advice)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = "waystone"
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	if config.ValidateConnect == nil {
		config.ValidateConnect = requireWritable
	}
	// Unlike the hook of the database/sql adapter, this one closes the connection when it fails.
	config.AfterConnect = setUpSession
	return config, nil
}

// requireWritable keeps a read-only session out of the pool, where it would go on failing writes
// after the database had recovered. Among a URL's several hosts, it finds the primary.
func requireWritable(ctx context.Context, conn *pgconn.PgConn) error {
	err := pgconn.ValidateConnectTargetSessionAttrsReadWrite(ctx, conn)
	if errors.Is(err, pgconn.ErrReadOnlyConnection) {
		return errors.New("it is read-only: name the primary, or turn default_transaction_read_only off")
	}
	return err
}

// setUpSession overrides whatever the server, the role or the URL says about what the store relies
// on. Every value of synchronous_commit but "off" waits for the local disk, so those are left alone.
//
// Every statement has an index for it. Without being told to use it, the planner would keep a scan
// that it chose while the posts were few, just when they have become many.
func setUpSession(ctx context.Context, conn *pgconn.PgConn) error {
	return conn.Exec(ctx, fmt.Sprintf(`
		SET default_transaction_isolation = 'read committed';
		SET enable_seqscan = off;
		SET jit = off;
		SET lock_timeout = %d;
		SET statement_timeout = %d;
		SET idle_in_transaction_session_timeout = %d;
		SELECT set_config('synchronous_commit', coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on'), false)`,
		lockTimeout.Milliseconds(), statementTimeout.Milliseconds(), stallTimeout.Milliseconds())).Close()
}
