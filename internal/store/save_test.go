package store

import (
	"fmt"
	"math"
	"sync"
	"sync/atomic"

	"github.com/waystone-engine/waystone/messages"
)

func aLoadReturnsTheLastSave(f *fixture) {
	f.same(f.own("ada"), &messages.Loaded{Epoch: 1})
	record := []byte{0, 255, 'x'}
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Record: record, SchemaVersion: math.MaxUint32, Sent: gifts("bob", 1, 2)})
	f.same(open(f.T, f.url).own("ada"), &messages.Loaded{Epoch: 2, Version: 1, Record: record, SchemaVersion: math.MaxUint32, LastPost: 2})
}

func aRepeatedLoadIsAnsweredAgain(f *fixture) {
	f.own("ada")
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Record: []byte("sheet")})
	f.do(write("ada", page(0, 1)))
	want := &messages.Loaded{Epoch: 2, Version: 1, Record: []byte("sheet"), Pages: []*messages.Page{page(0, 1)}}
	for _, expected := range []uint64{1, 1, 0, 2} {
		f.same(f.do(&messages.Load{Actor: "ada", Token: "second", ExpectedEpoch: expected, Character: "ada"}).GetLoaded(), want)
	}
}

func aLateLoadStealsNothing(f *fixture) {
	f.own("ada")
	f.do(&messages.Load{Actor: "ada", Token: "successor", ExpectedEpoch: 1})
	for _, expected := range []uint64{0, 1, 3} {
		f.same(f.do(&messages.Load{Actor: "ada", Token: "evicted", ExpectedEpoch: expected}).GetLoaded(), &messages.Loaded{Stale: true, Epoch: 2})
	}
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 2, Version: 1})
	f.same(f.do(&messages.Load{Actor: "nobody", Token: "t", ExpectedEpoch: 4}).GetLoaded(), &messages.Loaded{Stale: true})
}

func oneOfManyConcurrentLoadsWins(f *fixture) {
	workers := []*fixture{f, open(f.T, f.url), open(f.T, f.url)}
	for epoch := range uint64(5) {
		var winners atomic.Int64
		var group sync.WaitGroup
		for i := range 6 {
			group.Go(func() {
				loaded := workers[i%3].do(&messages.Load{Actor: "ada", Token: fmt.Sprint(epoch, "-", i), ExpectedEpoch: epoch}).GetLoaded()
				f.equal("epoch", loaded.GetEpoch(), epoch+1)
				if !loaded.GetStale() {
					winners.Add(1)
				}
			})
		}
		group.Wait()
		f.equal("winners", winners.Load(), int64(1))
	}
}

func aStaleOwnerIsFencedWhateverItsVersion(f *fixture) {
	f.own("ada")
	f.own("ada")
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 2, Version: 1, Record: []byte("new")})
	f.save(fenced, &messages.Save{Actor: "ada", Epoch: 1, Version: 99, Record: []byte("old"), Sent: gifts("bob", 1), EraseCharacter: "ada"})
	f.save(fenced, &messages.Save{Actor: "ada", Epoch: 3, Version: 99})
	f.save(fenced, &messages.Save{Actor: "nobody", Version: 1})
	f.same(f.own("ada"), &messages.Loaded{Epoch: 3, Version: 1, Record: []byte("new")})
	f.inbox("bob")
}

func aLateSaveDoesNotUndoANewerOne(f *fixture) {
	f.own("ada")
	first := &messages.Save{Actor: "ada", Epoch: 1, Version: 1, Record: []byte("first")}
	f.save(committed, first)
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 2, Record: []byte("second")})
	f.save(committed, first)
	f.same(f.own("ada"), &messages.Loaded{Epoch: 2, Version: 2, Record: []byte("second")})
}

func aNewOwnersFirstSaveIsNeverTakenForARepeat(f *fixture) {
	f.own("ada")
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 5, Record: []byte("first")})
	f.own("ada")
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 2, Version: 5, Record: []byte("second")})
	f.equal("record", string(f.own("ada").GetRecord()), "second")
}

func aLoadSeesEverySaveThatWasConfirmedBesideIt(f *fixture) {
	other := open(f.T, f.url)
	for loaded := f.own("ada"); loaded.GetEpoch() < 20 && !f.Failed(); {
		save := &messages.Save{Actor: "ada", Epoch: loaded.GetEpoch(), Version: loaded.GetVersion() + 1}
		outcome := make(chan messages.SaveOutcome)
		go func() { outcome <- other.do(save).GetSaved().GetOutcome() }()
		loaded = f.do(&messages.Load{Actor: "ada", Token: fmt.Sprint(save.GetEpoch()), ExpectedEpoch: save.GetEpoch()}).GetLoaded()
		f.equal("the new owner has the save", loaded.GetVersion() == save.GetVersion(), <-outcome == committed)
	}
}
