package tool

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/cli"
)

// about is the asker of a request that names a character.
func about[A any](r admin.Request[admin.Who, A]) asker[A] {
	return func(ctx context.Context, c admin.Client, args []string) (A, error) {
		return r.Ask(ctx, c, admin.Who{Character: args[0]})
	}
}

func locate(flags *cli.Flags) action {
	return request(flags, requestTimeout, about(admin.Locate), func(at admin.Location) string { return factTable(locationFacts(at)) })
}

func inspect(flags *cli.Flags) action {
	return request(flags, requestTimeout, about(admin.Inspect), func(p admin.Profile) string {
		facts := append(locationFacts(p.Location), fact{"Account", cmp.Or(p.Account, "none (a guest)")}, fact{"Epoch", p.Epoch})
		for _, scene := range slices.Sorted(maps.Keys(p.Waypoints)) {
			facts = append(facts, fact{"Waypoints", fmt.Sprintf("%d in %s: %s", len(p.Waypoints[scene]), scene, ranges(p.Waypoints[scene]))})
		}
		sheet, _ := json.MarshalIndent(p.Sheet, "", "  ") // It was parsed as JSON.
		return factTable(facts) + "\nSheet\n" + plainJSON(sheet) + "\n"
	})
}

// fact is a row of a name and a value.
type fact = []any

func factTable(facts []fact) string { return table("", "", facts, func(f fact) []any { return f }) }

func locationFacts(at admin.Location) []fact {
	if !at.Online {
		return []fact{{"Character", at.Character}, {"Online", "no"}}
	}
	return []fact{
		{"Character", at.Character},
		{"Online", "yes"},
		{"Shard", cmp.Or(at.Shard, "none yet")},
		{"Shard's node", cmp.Or(at.ShardNode, "none yet")},
		{"Character's node", at.CharacterNode},
		{"Connection's node", at.ConnectionNode},
	}
}

// ranges writes sorted numbers as in "0-3, 7".
func ranges(numbers []int) string {
	var parts []string
	for i := 0; i < len(numbers); i++ {
		first := numbers[i]
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if part := fmt.Sprint(first); numbers[i] == first {
			parts = append(parts, part)
		} else {
			parts = append(parts, fmt.Sprintf("%s-%d", part, numbers[i]))
		}
	}
	return strings.Join(parts, ", ")
}

func kick(flags *cli.Flags) action {
	reason := flags.String("reason", "", "the `TEXT` that the player is shown")
	ask := func(ctx context.Context, c admin.Client, args []string) (admin.Location, error) {
		return admin.Kick.Ask(ctx, c, admin.KickOrder{Character: args[0], Reason: *reason})
	}
	return request(flags, requestTimeout, ask, func(was admin.Location) string {
		if !was.Online {
			return linef("Character %q was not online.", was.Character)
		}
		return linef("Character %q was kicked.", was.Character)
	})
}

func deleteCharacter(flags *cli.Flags) action {
	sure := flags.Bool("yes", false, "confirm that the character is to be deleted for good")
	run := request(flags, requestTimeout, about(admin.Delete), func(d admin.Deleted) string { return linef("Character %q is deleted.", d.Character) })
	return func(ctx context.Context, out io.Writer, args []string) error {
		if !*sure {
			return cli.Usagef("this deletes the sheet and waypoints of %q for good, and nobody can use its name again: add --yes to go on", args[0])
		}
		return run(ctx, out, args)
	}
}
