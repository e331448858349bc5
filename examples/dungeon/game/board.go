package game

import (
	"cmp"
	"slices"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/dungeon/pb"
	"github.com/waystone-engine/waystone/world"
)

const boardSize = 10

func addBoard(g *game) {
	type board = waystone.Actor[*pb.Board]
	boards := waystone.AddKind[*pb.Board](g, waystone.KindConfig{Name: "board"})

	waystone.OnPost(g, func(h *hero, _ world.Address, loot *pb.Loot) error {
		h.Sheet.Loot += loot.Amount
		return h.Post(boards.Address("all"), &pb.Score{Hunter: h.Self().Name(), Loot: h.Sheet.Loot})
	})

	// One sender's posts come in order, so the last score is the newest.
	waystone.OnPost(boards, func(b *board, _ world.Address, score *pb.Score) error {
		scores := append(slices.DeleteFunc(b.State.Scores, func(old *pb.Score) bool { return old.Hunter == score.Hunter }), score)
		slices.SortStableFunc(scores, func(x, y *pb.Score) int { return cmp.Compare(y.Loot, x.Loot) })
		b.State.Scores = scores[:min(len(scores), boardSize)]
		return nil
	})

	waystone.OnActorCommand(boards, func(b *board, _ world.Address, _ *pb.Top) error {
		b.Reply(b.State)
		return nil
	})
}
