package game

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/dungeon/pb"
)

// Bots are the ways in which bots play.
var Bots = []bots.Scenario{{Name: "raid", Summary: "form parties, and clear one cave after another", New: raid}}

func raid(*bots.Bot) bots.Brain {
	var actAt time.Duration
	return bots.Brain{Tick: func(b *bots.Bot) {
		seen := b.Client.Picture(time.Now())
		move, inReach := hunt(seen)
		_, _ = b.Client.Input(move) // The report counts a client that has ended.
		if b.Elapsed < actAt {
			return
		}
		switch party := fmt.Sprint("party/", b.Index/partySize); {
		case seen.View.Scene == "town":
			actAt = b.Elapsed + time.Second
			b.CommandTo(party, &pb.Join{}, func(reply proto.Message, _ error) {
				expected := min(partySize, b.Count-b.Index/partySize*partySize)
				if joined, ok := reply.(*pb.Party); ok && len(joined.Members) == expected && joined.Members[0] == b.Client.Character() {
					b.CommandTo(party, &pb.Embark{}, nil)
				}
			})
		case inReach:
			actAt = b.Elapsed + time.Second/4
			b.Claim(seen, &pb.Strike{}, func(_ proto.Message, err error) {
				if err == nil {
					b.Hit()
				}
			})
		}
	}}
}

// hunt goes for the first monster in sight.
func hunt(seen *client.Picture) (move *pb.Move, inReach bool) {
	for _, e := range seen.Entities {
		if way := e.Pos.Sub(seen.Self().Pos); e.Look(&pb.Monster{}) {
			return &pb.Move{X: float32(way.X), Z: float32(way.Z)}, way.Len() < reach
		}
	}
	return &pb.Move{}, false
}
