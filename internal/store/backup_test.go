package store

import (
	"net/url"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/messages"
)

// checkBackup takes a backup while each save of one actor sends a post to another, so a backup that
// held part of a save would have more or fewer posts than versions. backUp returns the copy's URL.
func checkBackup(f *fixture, backUp func() string) {
	f.do(write("ada", page(15, 1<<63)))
	f.send("ada", gifts("bob", 1))

	var done atomic.Bool
	var saving sync.WaitGroup
	saving.Go(func() {
		for version := uint64(2); !done.Load() && !f.Failed(); version++ {
			f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: version, Sent: gifts("bob", version)})
		}
	})
	stop := func() { done.Store(true); saving.Wait() }
	defer stop()
	copied := backUp()
	stop()
	f.own("ada")

	restored := open(f.T, copied)
	restored.equal("posts", restored.value(`SELECT count(*) FROM posts`), restored.value(`SELECT version FROM actors`))
	restored.save(fenced, &messages.Save{Actor: "ada", Epoch: 2, Version: 1 << 40})
	loaded := restored.own("ada")
	restored.equal("the epoch, which is given out again", loaded.GetEpoch(), uint64(2))
	restored.same(written(loaded.GetPages()...), written(page(15, 1<<63)))
}

func TestALiveSQLiteBackupHoldsWholeSaves(t *testing.T) {
	dir := t.TempDir()
	f, operator := open(t, "sqlite:"+filepath.Join(dir, "world.db")), open(t, "sqlite:"+filepath.Join(dir, "world.db"))
	checkBackup(f, func() string {
		backup := filepath.Join(dir, "backup.db")
		if _, err := operator.store.db.ExecContext(t.Context(), `VACUUM INTO $1`, backup); err != nil {
			t.Fatal(err)
		}
		return "sqlite:" + backup
	})
}

func aLiveDumpHoldsWholeSaves(t *testing.T, server *pgtest.Server) {
	run := func(program, database string, args ...string) {
		// The password goes in the environment, where other users cannot read it.
		target, err := url.Parse(database)
		if err != nil {
			t.Fatal(err)
		}
		password, _ := target.User.Password()
		target.User = url.User(target.User.Username())
		cmd := exec.CommandContext(t.Context(), server.Program(program), append(args, "--dbname", target.String())...)
		cmd.Env = append(cmd.Environ(), "PGPASSWORD="+password)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	f, empty := open(t, server.Database(t)), server.Database(t)
	checkBackup(f, func() string {
		dump := filepath.Join(t.TempDir(), "world.dump")
		run("pg_dump", f.url, "--format=custom", "--file", dump)
		run("pg_restore", empty, "--single-transaction", "--no-owner", dump)
		return empty
	})
}
