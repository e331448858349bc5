//go:build unix

package e2e

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier"
	"github.com/waystone-engine/waystone/examples/frontier/land"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/audit"
	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/proctest"
	"github.com/waystone-engine/waystone/internal/rig"
	"github.com/waystone-engine/waystone/internal/script"
	"github.com/waystone-engine/waystone/messages"
)

var release = flag.String("release", "", "a folder of testdata/released in which to write this build's databases")

func TestTheDatabasesOfEveryReleaseOpenWhole(t *testing.T) {
	t.Parallel()
	postgres, released := pgtest.New(t), filepath.Join(proctest.Root(t), "testdata", "released")
	if *release != "" {
		writeRelease(t, postgres, filepath.Join(released, *release))
	}
	folders, _ := filepath.Glob(filepath.Join(released, "[0-9]*"))
	if len(folders) == 0 {
		t.Fatal("no release is in ", released)
	}
	for _, folder := range folders {
		file, restored := filepath.Join(t.TempDir(), "world.db"), postgres.Database(t)
		run(t, folder, "cp", "world.db", file)
		run(t, folder, postgres.Program("psql"), "--quiet", "--set", "ON_ERROR_STOP=1", "--file", "postgres.sql", restored)
		for _, database := range []string{"sqlite:" + file, restored} {
			checkReleasedWorld(t, withNodes(proctest.Separate(t, "127.0.0.1", 1, database), 1))
		}
	}
}

func do(t *testing.T, call *client.Call) proto.Message {
	t.Helper()
	reply, err := call.Wait(t.Context())
	check(t, err)
	return reply
}

func checkReleasedWorld(t *testing.T, c *proctest.Cluster) {
	ada := join(t, "ada", c.URLs()...)
	_, saved := ada.Waypoints(land.Wilds)
	var sheet pb.Sheet
	check(t, ada.Sheet(&sheet))
	if !slices.Equal(saved, []int{0, 63, 64, 1023}) || sheet.GetGold() != 70 || sheet.GetChannel() != "smiths" || ada.Self().Pos != land.Waypoint(1023) {
		t.Errorf("%s: ada has %v and %v at %v", c.Store, saved, &sheet, ada.Self().Pos)
	}
	bob := join(t, "bob", c.URLs()...)
	if chest := do(t, bob.Command(&pb.Collect{})).(*pb.Payment).GetGold(); chest != 10 {
		t.Errorf("%s: the checkpoint's chest holds %d", c.Store, chest)
	}
	until(t, "the waiting post has reached the market", func() bool { return do(t, bob.CommandTo(land.Market, &pb.Collect{})).(*pb.Payment).GetGold() == 20 })
	again, err := c.Tool("post", "character/ada", "frontier.Payment", "--idempotency-key", "order-1")
	check(t, err)
	contains(t, again, "was saved already")
	c.StopNodes()
	check(t, audit.Gold(proctest.Contents(t, c.Store), 0))
}

func writeRelease(t *testing.T, postgres *pgtest.Server, folder string) {
	file, database := filepath.Join(t.TempDir(), "world.db"), postgres.Database(t)
	playToSave(t, "sqlite:"+file)
	playToSave(t, database)
	check(t, os.MkdirAll(folder, 0o750))
	run(t, folder, "cp", file, "world.db")
	run(t, folder, postgres.Program("pg_dump"), "--no-owner", "--file", "postgres.sql", database)
}

// playToSave runs the real actors on a database, with a market that never gets to its posts.
func playToSave(t *testing.T, database string) {
	game, err := (*script.Declaration)(frontier.New()).Finish()
	check(t, err)
	r, err := rig.New(rig.Config{Game: game, Store: database})
	check(t, err)
	r.Bus.SetFilter(func(_ string, m bus.Message) membus.Verdict {
		var request messages.StoreRequest
		return membus.Verdict{Drop: proto.Unmarshal(m.Data, &request) == nil && request.GetFetchPosts().GetActor() == land.Market}
	})
	w, err := r.AddWorker()
	check(t, err)
	n, err := r.AddNode()
	check(t, err)
	for _, request := range []*messages.StoreRequest{
		{Body: &messages.StoreRequest_WritePages{WritePages: &messages.WritePages{Character: "ada", Pages: []*messages.Page{
			{Scene: land.Wilds, Bits: 1 | 1<<63}, {Scene: land.Wilds, Index: 1, Bits: 1}, {Scene: land.Wilds, Index: 15, Bits: 1 << 63},
		}}}},
		{Body: &messages.StoreRequest_InsertPost{InsertPost: &messages.InsertPost{Key: "order-1", Recipient: "character/zed", Payload: &messages.Payload{Type: "frontier.Payment"}}}},
	} {
		_, err := n.Store(t.Context(), request)
		check(t, err)
	}
	ada, err := client.Connect(t.Context(), client.Options{URLs: []string{n.URL}, Guest: "ada", Network: r})
	check(t, err)
	for _, command := range []proto.Message{
		&pb.JoinChannel{Name: "smiths"}, &pb.FastTravel{Waypoint: 1023},
		&pb.Leave{Place: pb.Place_PLACE_CHEST, To: "bob", Gold: 10}, &pb.Leave{Place: pb.Place_PLACE_MARKET, To: "bob", Gold: 20},
	} {
		do(t, ada.Command(command))
	}
	until(t, "the chest is saved", func() bool {
		var chest pb.Counter
		_, err := r.Database.Saved("shard/wilds/1", &chest)
		return err == nil && len(chest.GetParcels()) == 1
	})
	n.Kill() // So that ada is in the checkpoint.
	ada.Close()
	w.Kill()
	check(t, r.Database.Close())
}
