package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/waystone-engine/waystone/cluster"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/clustered"
	"github.com/waystone-engine/waystone/messages"
)

func ExampleJoin() {
	network := membus.New(1)
	defer network.Close()
	link, heard := network.Endpoint("one"), make(chan string)

	node, err := cluster.Join(context.Background(), clustered.Config{
		Bus: link, Members: link.Bucket("members"), Owners: link.Bucket("owners"), Name: "one",
		Kinds: map[string]clustered.Kind{"guild": {New: func(lease clustered.Lease) actor.Actor {
			return actor.ReceiveFunc(func(ctx actor.Context) {
				if tell, ok := ctx.Message().(*messages.Tell); ok {
					heard <- fmt.Sprintf("%s on node %s heard from %s", lease.Name(), lease.Node(), tell.GetSender())
				}
			})
		}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer node.Close()

	node.System().Root.Send(clustered.Named("guild/smiths"), &messages.Tell{Sender: "ada"})
	fmt.Println(<-heard)
	// Output: guild/smiths on node one heard from ada
}
