package scenarios

import (
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
)

const shootEvery = time.Second / 2

func duel(b *bots.Bot) bots.Brain {
	w := &wanderer{side: land.ArenaSide}
	predictor := client.NewPredictor(b.Client, func(self *client.Entity, move *pb.Move, seconds float64) {
		self.Pos = land.Walk(self.Pos, move, seconds, land.ArenaSide)
	})
	shootAt := shootEvery + time.Duration(b.Rand.Int64N(int64(shootEvery)))
	drawing := false
	return brain(land.Arena, func(b *bots.Bot) {
		if !drawing {
			b.Client.Picture(time.Now()) // The client buffers snapshots from the first picture on.
			drawing = true
		}
		_, _ = predictor.Input(w.next(b, b.Client.Self().Pos)) // The report counts a client that has ended.
		if b.Elapsed >= shootAt {
			shootAt += shootEvery
			shoot(b, predictor.Self().Pos, b.Client.Picture(time.Now()))
		}
	})
}

// shoot aims at the centre of a random target in range, and counts a hit if the server's ray meets
// the same entity as its own.
func shoot(b *bots.Bot, from geom.Vec3, seen *client.Picture) {
	var targets []client.Entity
	for _, e := range seen.Entities {
		if e.ID != seen.View.Entity && e.Pos.Dist(from) < land.Range {
			targets = append(targets, e)
		}
	}
	if len(targets) == 0 {
		return
	}
	claim := &pb.Shoot{
		X: float32(from.X), Z: float32(from.Z), Heading: float32(land.Heading(targets[b.Rand.IntN(len(targets))].Pos.Sub(from))),
	}
	var first uint32
	nearest := float64(land.Range)
	for _, e := range targets {
		if distance, hit := land.Body().Ray(from.Sub(e.Pos), land.Along(float64(claim.GetHeading()))); hit && distance < nearest {
			first, nearest = e.ID, distance
		}
	}
	b.Claim(seen, claim, func(reply proto.Message, _ error) {
		if shot, ok := reply.(*pb.Shot); ok && shot.GetHit() == first {
			b.Hit()
		}
	})
}
