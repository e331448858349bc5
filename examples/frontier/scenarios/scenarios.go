// Package scenarios holds the ways in which bots play Frontier.
package scenarios

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/geom"
)

// All returns every scenario, the default first.
func All() []bots.Scenario {
	return []bots.Scenario{
		{Name: "explore", Summary: "walk the wilds, unlocking waypoints", New: explore},
		{Name: "arena", Summary: "move about in arenas of 50, where all see all", New: roam(land.Arena, land.ArenaSide)},
		{Name: "crowd", Summary: "move about in one shard of the wilds", New: roam(land.Wilds, land.WildsSide)},
		{Name: "duel", Summary: "as arena, and twice a second shoot exactly at a target", New: duel},
		{Name: "trade", Summary: "pass gold to each other through the chest and the market", New: trade},
	}
}

// brain returns one that plays in a scene.
func brain(scene string, tick func(*bots.Bot)) bots.Brain {
	return bots.Brain{
		Spawned: func(spawn client.Spawn) map[string]any {
			var sheet pb.Sheet
			if err := spawn.Sheet(&sheet); err != nil {
				return map[string]any{"error": err.Error()}
			}
			return map[string]any{"gold": sheet.GetGold()}
		},
		Join: func(ctx context.Context, b *bots.Bot) error { return goTo(ctx, b.Client, scene) },
		Tick: tick,
	}
}

// goTo asks again each second, since a crash can undo a journey that was not yet saved.
func goTo(ctx context.Context, c *client.Client, scene string) error {
	for waited := 0; c.View().Scene != scene; waited++ {
		if waited%50 == 0 {
			c.Command(&pb.GoTo{Scene: scene})
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("it did not reach %s: %w", scene, ctx.Err())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return nil
}

// wanderer walks straight, and turns about once a second.
type wanderer struct {
	side   float64
	move   pb.Move
	turnAt time.Duration
}

func (w *wanderer) next(b *bots.Bot, at geom.Vec3) *pb.Move {
	if b.Elapsed >= w.turnAt {
		w.turnAt = b.Elapsed + time.Duration((0.5+b.Rand.Float64())*float64(time.Second))
		heading := (b.Rand.Float64()*2 - 1) * math.Pi
		// Where a wall is near, it turns away.
		if ahead := at.Add(land.Along(heading).Scale(2 * land.Speed)); min(ahead.X, ahead.Z) < 0 || max(ahead.X, ahead.Z) > w.side {
			heading = land.Heading(geom.Vec3{X: w.side / 2, Z: w.side / 2}.Sub(at)) + heading/4
		}
		w.move.Heading, w.move.Walking = float32(heading), true
	}
	return &w.move
}

func roam(scene string, side float64) func(*bots.Bot) bots.Brain {
	return func(*bots.Bot) bots.Brain {
		w := &wanderer{side: side}
		return brain(scene, func(b *bots.Bot) {
			_, _ = b.Client.Input(w.next(b, b.Client.Self().Pos)) // The report counts a client that has ended.
		})
	}
}
