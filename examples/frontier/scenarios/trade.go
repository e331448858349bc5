package scenarios

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
)

const (
	tradeEvery = time.Second / 4
	// closingTime is the end of a run, in which bots only take back what they left.
	closingTime = 3 * time.Second
)

func trade(b *bots.Bot) bots.Brain {
	w := &wanderer{side: land.WildsSide}
	actAt, waiting := time.Duration(b.Rand.Int64N(int64(tradeEvery))), 0
	answered := func(proto.Message, error) { waiting-- }
	return brain(land.Wilds, func(b *bots.Bot) {
		_, _ = b.Client.Input(w.next(b, b.Client.Self().Pos)) // The report counts a client that has ended.
		if b.Elapsed < actAt || waiting > 0 {
			return
		}
		actAt = b.Elapsed + tradeEvery
		closing := b.Remaining > 0 && b.Remaining <= closingTime // A run with no end has no remaining time.
		if closing || b.Rand.IntN(3) == 0 {
			waiting = 2
			b.Command(&pb.Collect{TakeBack: closing}, answered)
			b.CommandTo(land.Market, &pb.Collect{TakeBack: closing}, answered)
			return
		}
		var sheet pb.Sheet
		if b.Client.Sheet(&sheet) != nil || sheet.GetGold() == 0 {
			return
		}
		waiting = 1
		b.Command(&pb.Leave{
			Place: []pb.Place{pb.Place_PLACE_CHEST, pb.Place_PLACE_MARKET}[b.Rand.IntN(2)],
			To:    b.NameOf(b.Rand.IntN(b.Count)), Gold: 1 + b.Rand.Int64N(min(sheet.GetGold(), 20)),
		}, answered)
	})
}
