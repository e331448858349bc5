package store

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/messages"
)

func page(index uint32, bits uint64) *messages.Page {
	return &messages.Page{Scene: "wilds", Index: index, Bits: bits}
}

func write(character string, pages ...*messages.Page) *messages.WritePages {
	return &messages.WritePages{Character: character, Pages: pages}
}

func written(pages ...*messages.Page) *messages.PagesWritten {
	return &messages.PagesWritten{Pages: pages}
}

func everyBitOfAPageSurvives(f *fixture) {
	// Waypoints 0, 63, 64 and 1023, and a full page.
	pages := []*messages.Page{page(0, 1|1<<63), page(1, 1), page(7, math.MaxUint64), page(15, 1<<63)}
	f.same(f.do(write("ada", pages...)).GetPagesWritten(), written(pages...))
	f.same(written(f.own("ada").GetPages()...), written(pages...))
	f.equal("the last page in SQL",
		f.value(`SELECT bits FROM character_waypoints WHERE character_id = 'ada' AND scene = 'wilds' AND page = 15`), "-9223372036854775808")
	f.equal("who has waypoint 1023", f.value(`SELECT character_id FROM character_waypoints
		WHERE scene = 'wilds' AND page = 1023 / 64 AND (bits >> (1023 % 64)) & 1 = 1`), "ada")
}

func writesMergeAndConfirmOnlyTheirOwnBits(f *fixture) {
	f.do(write("ada", page(0, 1)))
	results := f.apply(write("ada", page(0, 2), page(0, 4)), write("bob", page(0, 16)), write("ada", page(0, 8)))
	f.same(results[0].Reply.GetPagesWritten(), written(page(0, 2), page(0, 4)))
	f.same(results[2].Reply.GetPagesWritten(), written(page(0, 8)))
	f.same(written(f.own("ada").GetPages()...), written(page(0, 15)))
	f.same(written(f.own("bob").GetPages()...), written(page(0, 16)))
}

func emptyPagesMakeNoRow(f *fixture) {
	f.same(f.do(write("ada", page(3, 0))).GetPagesWritten(), written())
	f.equal("rows", f.value(`SELECT count(*) FROM character_waypoints`), "0")
}

func erasedWaypointsStayErased(f *fixture) {
	f.apply(write("ada", page(0, 1)), write("bob", page(0, 1)))
	f.own("ada")
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 1, EraseCharacter: "ada"})
	f.save(committed, &messages.Save{Actor: "ada", Epoch: 1, Version: 2})

	results := f.apply(write("ada", page(0, 2)), write("bob", page(0, 2)))
	f.same(results[0].Reply.GetPagesWritten(), written())
	f.same(f.own("ada"), &messages.Loaded{Epoch: 2, Version: 2, Erased: true})
	f.same(written(f.own("bob").GetPages()...), written(page(0, 3)))
}

func erasureBeatsConcurrentWrites(f *fixture) {
	other := open(f.T, f.url)
	for i := range 10 {
		name := fmt.Sprint("ada", i)
		f.own(name)
		var group sync.WaitGroup
		group.Go(func() { f.save(committed, &messages.Save{Actor: name, Epoch: 1, Version: 1, EraseCharacter: name}) })
		for index := range uint32(3) {
			group.Go(func() { other.do(write(name, page(index, 1))) })
		}
		group.Wait()
	}
	f.equal("rows", f.value(`SELECT count(*) FROM character_waypoints`), "0")
}

func overlappingPageWritesDoNotDeadlock(f *fixture) {
	var group sync.WaitGroup
	for worker := range 4 {
		var writes []proto.Message
		for i := range 300 {
			writes = append(writes, write(fmt.Sprint("bot-", i), page(0, 1<<worker)))
		}
		if worker%2 == 1 {
			slices.Reverse(writes)
		}
		other := open(f.T, f.url)
		group.Go(func() { other.apply(writes...) })
	}
	group.Wait()
	f.equal("complete rows", f.value(`SELECT count(*) FROM character_waypoints WHERE bits = 15`), "300")
}
