package store

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/waystone-engine/waystone/messages"
)

// refused checks that a database is refused in one line that names the cause, and no secret.
func refused(t *testing.T, url, cause string) {
	t.Helper()
	s, err := Open(t.Context(), url)
	if err == nil {
		_ = s.Close()
		t.Fatalf("%s was opened", url)
	}
	if text := err.Error(); !strings.Contains(text, cause) || strings.Contains(text, "\n") || strings.Contains(text, "secret") {
		t.Errorf("%s: got %q, want one line with %q and no password", url, text, cause)
	}
}

func manyWorkersCanMigrateAtOnce(t *testing.T, url string) {
	var group sync.WaitGroup
	for range 6 {
		group.Go(func() {
			if s, err := Open(t.Context(), url); err != nil {
				t.Error(err)
			} else {
				_ = s.Close()
			}
		})
	}
	group.Wait()
	f := open(t, url)
	f.equal("version rows", f.value(`SELECT count(*) FROM schema_version`), "1")
	f.same(f.own("ada"), &messages.Loaded{Epoch: 1})
}

func aNewerSchemaIsRefused(f *fixture) {
	f.exec(`UPDATE schema_version SET version = 99`)
	refused(f.T, f.url, "its schema is version 99")
	f.equal("version", f.value(`SELECT version FROM schema_version`), "99")
}

func TestABadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for url, cause := range map[string]string{
		"":                                      "no known kind",
		"sqlite:":                               "no known kind",
		"mysql://u:secret@127.0.0.1/db":         "no known kind",
		"host=127.0.0.1 password=secret":        "no known kind",
		"postgres://u:1/secret@127.0.0.1/db":    "ambiguous",
		"postgres://u:a@secret@127.0.0.1/db":    "ambiguous",
		"postgres://u:secret%zz@127.0.0.1/db":   "malformed",
		"postgres://u:secret@127.0.0.1:port/db": "malformed",
		"postgres://u:secret@127.0.0.1/db?sslmode=verify-full&sslrootcert=" + filepath.Join(t.TempDir(), "ca.pem"): "ca.pem",
	} {
		if _, err := parsePostgres(url); err == nil && strings.HasPrefix(url, "postgres:") {
			t.Fatalf("%s would be dialled", url)
		}
		refused(t, url, cause)
	}
}

func FuzzParsePostgres(f *testing.F) {
	f.Add("a@b")
	f.Add("1/%zz?x=#")
	f.Fuzz(func(t *testing.T, start string) {
		config, err := parsePostgres("postgres://user:" + start + "secret@127.0.0.1/db")
		if err != nil && strings.Contains(err.Error(), "secret") {
			t.Errorf("the error has the password: %v", err)
		}
		if err == nil && (config.Host != "127.0.0.1" || config.Database != "db" || config.User != "user") {
			t.Errorf("the password spilled into user %q, host %q or database %q", config.User, config.Host, config.Database)
		}
	})
}

func TestAnUnusableFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(notes, []byte(strings.Repeat("not a database\n", 100)), 0o600); err != nil {
		t.Fatal(err)
	}
	refused(t, "sqlite:"+dir, "it is a folder")
	refused(t, "sqlite:"+notes, "not a database")
	refused(t, "sqlite:"+filepath.Join(dir, "absent", "world.db"), "absent")
}

func TestAnUnwritableFileIsRefusedWithAdvice(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.db")
	_ = open(t, "sqlite:"+path).store.Close()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	// Permissions do not stop root. A write version that SQLite does not know stops everybody.
	content[18] = 3
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	refused(t, "sqlite:"+path, "let this user write")
}

func TestSQLiteFlushesEachCommitToTheFileThatWasNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "my world #1 %41.db")
	f := open(t, "sqlite:"+path)
	f.equal("journal", f.value(`PRAGMA journal_mode`), "wal")
	f.equal("synchronous", f.value(`PRAGMA synchronous`), "2")
	f.equal("fullfsync", f.value(`PRAGMA fullfsync`), "1")
	if _, err := os.Stat(path + "-wal"); err != nil {
		t.Error(err)
	}
}

func TestAFullSQLiteConfirmsNothingAndRecovers(t *testing.T) {
	f := open(t, "sqlite:"+filepath.Join(t.TempDir(), "world.db"))
	f.own("ada")
	save := &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Record: make([]byte, 1<<20)}
	f.exec(`PRAGMA max_page_count = 1`)
	if results, err := f.store.Apply(t.Context(), f.now, []*messages.StoreRequest{request(save)}); err == nil || results != nil {
		t.Fatalf("got %v, %v from a full database", results, err)
	}
	f.exec(`PRAGMA max_page_count = 100000`)
	f.save(committed, save)
	f.equal("bytes", len(f.own("ada").GetRecord()), 1<<20)
}

func TestMemoryIsPrivateAndWorksOnVirtualTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, Memory)
		var group sync.WaitGroup
		for bit := range 8 {
			group.Go(func() { f.do(write("ada", page(0, 1<<bit))) })
		}
		group.Wait()
		f.same(written(f.own("ada").GetPages()...), written(page(0, 255)))
		f.same(open(t, Memory).own("ada"), &messages.Loaded{Epoch: 1})
	})
}

func BenchmarkOpenMemory(b *testing.B) {
	for b.Loop() {
		s, err := Open(b.Context(), Memory)
		if err != nil {
			b.Fatal(err)
		}
		_ = s.Close()
	}
}
