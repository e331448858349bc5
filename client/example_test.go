package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
)

// These examples play against a stand-in server in memory. A game sets no Network, and has
// messages of its own where these use wrapperspb's.

func ExampleConnect() {
	server := scripted.Start(1)
	defer server.Close()

	c, err := client.Connect(context.Background(), client.Options{
		URLs:    server.URLs(), // such as http://127.0.0.1:7780
		Network: server,
		Guest:   "ada",
		OnSpawn: func(spawn client.Spawn) { fmt.Println(spawn.Character, "has waypoints", spawn.Waypoints["wilds"]) },
		OnSaved: func(scene string, waypoint int) { fmt.Println("saved", scene, waypoint) },
	})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	fmt.Println("playing in", c.View().Shard)
	// Output:
	// ada has waypoints [0 63]
	// playing in wilds/1
}

func ExampleClient_Command() {
	c, stop := connectAda()
	defer stop()

	reply, err := c.Command(wrapperspb.String("open the chest")).Wait(context.Background())
	var refusal *client.Refusal
	switch {
	case err == nil:
		fmt.Println("done:", reply.(*wrapperspb.StringValue).GetValue())
	case errors.As(err, &refusal):
		fmt.Println("it had no effect:", refusal.Reason)
	case errors.Is(err, client.ErrUnknown):
		fmt.Println("it may have run: look at the sheet")
	default:
		log.Fatal(err)
	}
	// Output: done: open the chest
}

func ExampleClient_Picture() {
	c, stop := connectAda()
	defer stop()

	for range 2 { // once a frame
		picture := c.Picture(time.Now())
		for _, id := range picture.Left {
			fmt.Println("remove", id)
		}
		for _, e := range picture.Entities {
			var name wrapperspb.StringValue
			if e.Entered && e.Look(&name) {
				fmt.Println("create", e.ID, "for", name.GetValue())
			}
			fmt.Println("draw", e.ID, "at", e.Pos)
		}
	}
	// Output:
	// create 1 for ada
	// draw 1 at {0 0 0}
	// draw 1 at {0 0 0}
}

func ExampleClient_Claim() {
	c, stop := connectAda()
	defer stop()

	seen := c.Picture(time.Now()) // what the player aims in
	shot := wrapperspb.Double(seen.Self().Yaw)
	_, err := c.Claim(seen, shot).Wait(context.Background())
	fmt.Println("judged:", err == nil)
	// Output: judged: true
}

func ExamplePredictor() {
	c, stop := connectAda()
	defer stop()

	// The scene's input handler moves the player in the same way.
	predictor := client.NewPredictor(c, func(self *client.Entity, speed *wrapperspb.DoubleValue, seconds float64) {
		self.Pos.X += speed.GetValue() * seconds
	})
	if _, err := predictor.Input(wrapperspb.Double(6)); err != nil { // once a tick
		log.Fatal(err)
	}
	fmt.Printf("draw the player at %.1f\n", predictor.Self().Pos.X)
	// Output: draw the player at 0.2
}

func connectAda() (c *client.Client, stop func()) {
	server := scripted.Start(1)
	c, err := client.Connect(context.Background(), client.Options{URLs: server.URLs(), Network: server, Guest: "ada"})
	if err != nil {
		log.Fatal(err)
	}
	return c, func() {
		c.Close()
		server.Close()
	}
}
