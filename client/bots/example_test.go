package bots_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
)

// A game has messages of its own where this scenario uses wrapperspb's.
var wander = bots.Scenario{
	Name:    "wander",
	Summary: "say hello, then walk at a random speed",
	New: func(b *bots.Bot) bots.Brain {
		speed := wrapperspb.Double(5 * b.Rand.Float64())
		return bots.Brain{
			Join: func(_ context.Context, b *bots.Bot) error {
				b.Command(wrapperspb.String("hello"), func(_ proto.Message, err error) {
					if err != nil {
						speed.Value = 0
					}
				})
				return nil
			},
			Tick: func(b *bots.Bot) { _, _ = b.Client.Input(speed) },
		}
	},
}

func ExampleRun() {
	server := scripted.Start(1) // a stand-in for a node, in memory
	defer server.Close()

	config := bots.Config{URLs: server.URLs(), Network: server, Count: 3, Duration: 100 * time.Millisecond}
	report, err := bots.Run(context.Background(), config, wander)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Bots, "bots,", report.Disconnects, "disconnects")
	// Output: 3 bots, 0 disconnects
}

// This is all of a game's cmd/bots.
func ExampleMain() {
	bots.Main(wander)
}
