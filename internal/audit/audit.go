// Package audit holds a database of the example game to the promises. It reads only what is stored,
// and shares no logic with what wrote it.
package audit

import (
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/store"
	"github.com/waystone-engine/waystone/messages"
)

// StartingGold is what each character brings into the world.
const StartingGold = 100

// Gold returns an error unless the sheets, the counters and the posts between them hold exactly what
// the characters started with, and what was added from outside.
func Gold(contents *store.Contents, added int64) error {
	var characters, purses, counters, posts int64
	for actor, data := range contents.Records {
		var record messages.Record
		var sheet pb.Sheet
		var counter pb.Counter
		err := proto.Unmarshal(data, &record)
		switch kind, _, _ := strings.Cut(actor, "/"); {
		case err != nil || record.GetScript() == nil:
		case kind == "character":
			err = proto.Unmarshal(record.GetScript().GetState(), &sheet)
			characters, purses = characters+1, purses+sheet.GetGold()
		case kind == "shard" || kind == "market":
			err = proto.Unmarshal(record.GetScript().GetState(), &counter)
			for _, parcel := range counter.GetParcels() {
				counters += parcel.GetGold()
			}
		}
		if err != nil {
			return fmt.Errorf("%s is damaged: %w", actor, err)
		}
	}
	for _, post := range contents.Posts {
		for _, carrier := range []interface {
			proto.Message
			GetGold() int64
		}{&pb.Parcel{}, &pb.Payment{}} {
			if post.GetPayload().GetType() == string(proto.MessageName(carrier)) && proto.Unmarshal(post.GetPayload().GetData(), carrier) == nil {
				posts += carrier.GetGold()
			}
		}
	}
	if want := characters*StartingGold + added; purses+counters+posts != want || characters == 0 {
		return fmt.Errorf("%d characters should have %d gold, but there is %d: %d in purses, %d on counters and %d in posts",
			characters, want, purses+counters+posts, purses, counters, posts)
	}
	return nil
}

// Waypoints returns an error unless the database has every waypoint of the wilds that a character was told is saved.
func Waypoints(contents *store.Contents, saved map[string][]int) error {
	for character, waypoints := range saved {
		for _, waypoint := range waypoints {
			if !slices.ContainsFunc(contents.Pages[character], func(page *messages.Page) bool {
				return page.GetScene() == "wilds" && int(page.GetIndex()) == waypoint/64 && page.GetBits()>>(waypoint%64)&1 == 1
			}) {
				return fmt.Errorf("%s was told that waypoint %d is saved, and the database lacks it", character, waypoint)
			}
		}
	}
	return nil
}
