package store

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/messages"
)

// stories are what both databases must do alike.
var stories = []func(*fixture){
	everyBitOfAPageSurvives,
	writesMergeAndConfirmOnlyTheirOwnBits,
	emptyPagesMakeNoRow,
	erasedWaypointsStayErased,
	erasureBeatsConcurrentWrites,
	overlappingPageWritesDoNotDeadlock,

	aLoadReturnsTheLastSave,
	aRepeatedLoadIsAnsweredAgain,
	aLateLoadStealsNothing,
	oneOfManyConcurrentLoadsWins,
	aStaleOwnerIsFencedWhateverItsVersion,
	aLateSaveDoesNotUndoANewerOne,
	aNewOwnersFirstSaveIsNeverTakenForARepeat,
	aLoadSeesEverySaveThatWasConfirmedBesideIt,

	aRepeatedSaveDoesNotResendAConsumedPost,
	postsAtOrBelowTheLastNumberAreNotSentAgain,
	aMissingPostRefusesTheWholeSaveAndNoOther,
	aTimerCanBeCancelledInAnyState,
	fetchKeepsEachSendersOrderInBoundedBatches,
	fetchIsBoundedInBytes,
	fetchLeavesOtherTypesAndFutureTimers,
	theThirdOwnersStrikeParksAPost,
	aKeyInsertsOnePostUntilItIsPruned,
	sweepGivesAHeadStartAndThenBacksOff,
	waitingPostsDoNotStarveNewOnes,

	invalidRequestsFailAlone,
	aRequestThatTheDatabaseRefusesFailsAlone,
	namesStayText,
	aNewerSchemaIsRefused,
}

func TestSQLite(t *testing.T) {
	runSuite(t, func(t *testing.T) string { return "sqlite:" + filepath.Join(t.TempDir(), "world.db") })
}

func TestPostgreSQL(t *testing.T) {
	server := pgtest.New(t)
	// A schema is far quicker to make than a database.
	shared, count := open(t, server.Database(t)), 0
	schema := func(*testing.T) string {
		count++
		shared.exec(fmt.Sprint("CREATE SCHEMA story", count))
		return fmt.Sprint(shared.url, "&search_path=story", count)
	}
	runSuite(t, schema)
	runStories(t, schema, commitsAreSynchronousWhateverTheSessionSays, aLockedRowFailsOnlyItsRequest,
		anErasureWaitsForAWriteInFlight, aReadOnlyDatabaseIsRefused, aWrongPasswordIsNotRepeated,
		aHostThatIsDownIsPassedOver, anUnsafeServerSettingIsNamed)
	t.Run("aLiveDumpHoldsWholeSaves", func(t *testing.T) { aLiveDumpHoldsWholeSaves(t, server) })
	t.Run("writesGoOnAfterAReadOnlySpell", func(t *testing.T) { writesGoOnAfterAReadOnlySpell(t, server) })
	t.Run("confirmedWorkOutlivesAnOutage", func(t *testing.T) { confirmedWorkOutlivesAnOutage(open(t, shared.url), server) })
}

func runSuite(t *testing.T, database func(*testing.T) string) {
	t.Run("manyWorkersCanMigrateAtOnce", func(t *testing.T) { manyWorkersCanMigrateAtOnce(t, database(t)) })
	runStories(t, database, stories...)
}

func runStories(t *testing.T, database func(*testing.T) string, stories ...func(*fixture)) {
	for _, story := range stories {
		name := runtime.FuncForPC(reflect.ValueOf(story).Pointer()).Name()
		t.Run(name[strings.LastIndexByte(name, '.')+1:], func(t *testing.T) { story(open(t, database(t))) })
	}
}

// fixture is a worker's view of a database, with a clock that the test sets.
type fixture struct {
	*testing.T
	url   string
	store *Store
	now   time.Time
}

func open(t *testing.T, url string) *fixture {
	t.Helper()
	s, err := Open(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return &fixture{t, url, s, time.UnixMilli(1_800_000_000_000)}
}

// request wraps the body of a request.
func request(body proto.Message) *messages.StoreRequest {
	r := &messages.StoreRequest{}
	fields := r.ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); field.Message() == body.ProtoReflect().Descriptor() {
			r.ProtoReflect().Set(field, protoreflect.ValueOfMessage(body.ProtoReflect()))
		}
	}
	return r
}

// apply may be called from any goroutine.
func (f *fixture) apply(bodies ...proto.Message) []Result {
	f.Helper()
	requests := make([]*messages.StoreRequest, len(bodies))
	for i, body := range bodies {
		requests[i] = request(body)
		requests[i].ReplyTo, requests[i].Number = "asker", uint64(i)
	}
	results, err := f.store.Apply(f.Context(), f.now, requests)
	if err != nil {
		f.Error(err)
		return make([]Result, len(bodies))
	}
	for i, result := range results {
		if result.Reply.GetReplyTo() != "asker" || result.Reply.GetNumber() != uint64(i) {
			f.Errorf("reply %d is addressed wrongly: %v", i, result.Reply)
		}
	}
	return results
}

func (f *fixture) do(body proto.Message) *messages.StoreReply {
	f.Helper()
	reply := f.apply(body)[0].Reply
	if reply.GetError() != "" {
		f.Errorf("%T failed: %s", body, reply.GetError())
	}
	return reply
}

// own makes a new owner of an actor, and reads the waypoints of the character with the same name.
func (f *fixture) own(actor string) *messages.Loaded {
	f.Helper()
	load := &messages.Load{Actor: actor, Token: rand.Text(), Character: actor}
	loaded := f.do(load).GetLoaded()
	if loaded.GetStale() {
		load.ExpectedEpoch = loaded.GetEpoch()
		loaded = f.do(load).GetLoaded()
	}
	return loaded
}

const (
	committed = messages.SaveOutcome_SAVE_OUTCOME_COMMITTED
	fenced    = messages.SaveOutcome_SAVE_OUTCOME_FENCED
	missing   = messages.SaveOutcome_SAVE_OUTCOME_POST_MISSING
)

func (f *fixture) save(want messages.SaveOutcome, save *messages.Save) {
	f.Helper()
	f.same(f.do(save).GetSaved(), &messages.Saved{Outcome: want, Version: save.GetVersion()})
}

func (f *fixture) same(got, want proto.Message) {
	f.Helper()
	if !proto.Equal(got, want) {
		f.Errorf("got %v, want %v", got, want)
	}
}

func (f *fixture) equal(what string, got, want any) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (f *fixture) exec(statement string) {
	f.Helper()
	if _, err := f.store.db.ExecContext(f.Context(), statement); err != nil {
		f.Fatal(err)
	}
}

// value returns the one value that a query selects, as text.
func (f *fixture) value(query string) (text string) {
	f.Helper()
	if err := f.store.db.QueryRowContext(f.Context(), query).Scan(&text); err != nil {
		f.Fatal(err)
	}
	return text
}
