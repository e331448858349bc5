package store

import (
	"net/url"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/messages"
)

func commitsAreSynchronousWhateverTheSessionSays(f *fixture) {
	for set, want := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		other := open(f.T, f.url+"&default_transaction_isolation=serializable&synchronous_commit="+set)
		f.equal("synchronous_commit", other.value(`SHOW synchronous_commit`), want)
		f.equal("isolation", other.value(`SHOW transaction_isolation`), "read committed")
		f.equal("stall timeout", other.value(`SHOW idle_in_transaction_session_timeout`), "5s")
		f.equal("statement timeout", other.value(`SHOW statement_timeout`), "10s")
	}
}

// stall runs a worker's requests, and calls meanwhile before they commit.
func (f *fixture) stall(run step, body *messages.StoreRequest, meanwhile func()) {
	f.Helper()
	err := f.store.transact(f.Context(), 0, func(t tx) error {
		defer meanwhile()
		return run(f.Context(), t, []job{{body, &Result{Reply: &messages.StoreReply{}}}})
	})
	if err != nil {
		f.Fatal(err)
	}
}

func aLockedRowFailsOnlyItsRequest(f *fixture) {
	f.own("bob")
	f.stall(runInTurn, request(&messages.Save{Actor: "bob", Epoch: 1, Version: 1}), func() {
		results := f.apply(&messages.Load{Actor: "ada", Token: "t"}, &messages.Load{Actor: "bob", Token: "t", ExpectedEpoch: 1}, &messages.Load{Actor: "eve", Token: "t"})
		for i, result := range results {
			f.equal("failed", result.Reply.GetError() != "", i == 1)
		}
	})
	f.same(f.own("bob"), &messages.Loaded{Epoch: 2, Version: 1})
}

func anErasureWaitsForAWriteInFlight(f *fixture) {
	f.own("ada")
	var erasure sync.WaitGroup
	f.stall(writePages, request(write("ada", page(0, 1))), func() {
		erasure.Go(func() { f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 1, EraseCharacter: "ada"}) })
		for !f.Failed() && f.value(`SELECT (SELECT count(*) FROM pg_locks WHERE NOT granted) + count(erased) FROM actors`) == "0" {
			runtime.Gosched()
		}
	})
	erasure.Wait()
	f.equal("rows", f.value(`SELECT count(*) FROM character_waypoints`), "0")
}

func aReadOnlyDatabaseIsRefused(f *fixture) {
	refused(f.T, f.url+"&default_transaction_read_only=on", "read-only: name the primary")
}

// A session stays read-only for life if its database was so when it began, as hosts arrange when a
// disk fills. So does one that reached a standby during a failover.
func writesGoOnAfterAReadOnlySpell(t *testing.T, server *pgtest.Server) {
	f, operator := open(t, server.Database(t)), open(t, server.Database(t))
	name := f.value(`SELECT current_database()`)
	operator.exec(`ALTER DATABASE ` + name + ` SET default_transaction_read_only = on`)
	operator.exec(`SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE datname = '` + name + `'`)
	for range 2 { // The first may find only that its session is gone.
		if results, err := f.store.Apply(f.Context(), f.now, []*messages.StoreRequest{request(write("ada", page(0, 1)))}); err == nil {
			f.Errorf("got %v from a read-only database", results)
		}
	}
	operator.exec(`ALTER DATABASE ` + name + ` RESET default_transaction_read_only`)
	f.same(f.do(write("ada", page(0, 1))).GetPagesWritten(), written(page(0, 1)))
}

func aHostThatIsDownIsPassedOver(f *fixture) {
	open(f.T, strings.Replace(f.url, "@", "@"+porttest.Address(f.T, "127.0.0.1")+",", 1)).own("ada")
	f.equal("actors", f.value(`SELECT count(*) FROM actors`), "1")
}

func anUnsafeServerSettingIsNamed(f *fixture) {
	f.equal("warning", f.store.Warning(), "")
	for _, setting := range []string{"fsync", "full_page_writes"} {
		f.configure(setting, "off")
		if warning := open(f.T, f.url).store.Warning(); !strings.Contains(warning, setting+" off") {
			f.Errorf("with %s off, the warning is %q", setting, warning)
		}
		f.configure(setting, "on")
	}
}

// configure changes a setting of the whole server, and waits until it holds.
func (f *fixture) configure(setting, value string) {
	f.exec(`ALTER SYSTEM SET ` + setting + ` = ` + value)
	f.exec(`SELECT pg_reload_conf()`)
	for f.value(`SHOW `+setting) != value {
		runtime.Gosched()
	}
}

func aWrongPasswordIsNotRepeated(f *fixture) {
	refused(f.T, f.withPassword("secret"), "password authentication failed")
}

func (f *fixture) withPassword(password string) string {
	parsed, err := url.Parse(f.url)
	if err != nil {
		f.Fatal(err)
	}
	parsed.User = url.UserPassword(parsed.User.Username(), password)
	return parsed.String()
}

func confirmedWorkOutlivesAnOutage(f *fixture, server *pgtest.Server) {
	f.do(write("ada", page(0, 1)))
	f.send("ada", gifts("bob", 1))

	server.Stop(f)
	if results, err := f.store.Apply(f.Context(), f.now, []*messages.StoreRequest{request(write("ada", page(0, 2)))}); err == nil {
		f.Errorf("got %v from a database that is down", results)
	}
	refused(f.T, f.withPassword("secret"), "connection refused")

	server.Start(f)
	f.do(write("ada", page(0, 4)))
	f.same(f.own("ada"), &messages.Loaded{Epoch: 2, Version: 1, LastPost: 1, Pages: []*messages.Page{page(0, 5)}})
	f.inbox("bob", "ada#1")
}
