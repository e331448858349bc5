package frontier

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/world"
)

// maxLine is in characters.
const maxLine = 200

func addChat(g *game, scenes []ground) {
	for _, s := range scenes {
		waystone.OnCommand(s.scene, func(t *tick, p *world.Player, say *pb.Say) error {
			if err := checkLine(say.GetText()); err != nil {
				return err
			}
			return t.EmitAll(&pb.Said{From: p.Character().Name(), Text: say.GetText()})
		})
	}
	waystone.OnCharacterCommand(g, joinChannel)
	waystone.OnCharacterCommand(g, func(c *character, say *pb.Broadcast) error {
		if c.Sheet.GetChannel() == "" {
			return errors.New("join a channel first")
		}
		if err := checkLine(say.GetText()); err != nil {
			return err
		}
		return c.Emit(world.Group(c.Sheet.GetChannel()), &pb.Said{From: c.Self().Name(), Text: say.GetText(), Channel: c.Sheet.GetChannel()})
	})
}

func joinChannel(c *character, join *pb.JoinChannel) error {
	if old := c.Sheet.GetChannel(); old != "" {
		if err := c.LeaveGroup(old); err != nil {
			return err
		}
	}
	if c.Sheet.Channel = join.GetName(); join.GetName() == "" {
		return nil
	}
	return c.JoinGroup(join.GetName())
}

func checkLine(text string) error {
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > maxLine {
		return fmt.Errorf("say 1 to %d characters", maxLine)
	}
	return nil
}
