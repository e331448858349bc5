package node_test

import (
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/world"
)

var idlers = flag.Int("idlers", 200, "how many idle characters are compared with 10")

// The scene is disposable, since a checkpoint is one message whose size grows with its players.
func TestIdleCharactersCauseNoNATSTraffic(t *testing.T) {
	game := waystone.NewGame[*emptypb.Empty](waystone.GameConfig{Name: "idle"})
	waystone.AddScene[*emptypb.Empty](game, waystone.SceneConfig{Name: "hall", TickRate: 1, Capacity: 16384, ViewRadius: 1, Disposable: true}).
		OnEnter(func(_ *world.Tick[*emptypb.Empty], p *world.Player, _ *emptypb.Empty) { p.Pos.X = 10 * float64(p.ID()) })
	onStage(t, game, 2, func(s *stage, nodes []*rig.Node) {
		var sent atomic.Int64
		s.Bus.SetFilter(func(string, bus.Message) membus.Verdict { sent.Add(1); return membus.Verdict{} })
		joined := 0
		inTenSeconds := func(characters int) int64 {
			var joining sync.WaitGroup
			for ; joined < characters; joined++ {
				name, node := fmt.Sprint("idler-", joined), nodes[joined%2]
				joining.Go(func() { s.join(name, node) })
				time.Sleep(5 * time.Millisecond)
			}
			joining.Wait()
			time.Sleep(5 * time.Second)
			sent.Store(0)
			time.Sleep(10 * time.Second)
			return sent.Load()
		}
		few, many := inTenSeconds(10), inTenSeconds(*idlers)
		t.Logf("messages between processes in 10 s: %d with 10 idle characters, and %d with %d", few, many, *idlers)
		s.want(few > 0 && many <= few+5, "idle characters cause traffic")
	})
}
