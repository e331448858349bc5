package script

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/waystone-engine/waystone/messages"
)

// Declaration is a game while it is being declared. It collects mistakes, so that a game's set-up
// needs no error handling and all of them are reported at start-up.
type Declaration struct {
	game     *Game
	mistakes []string
}

// Declare starts a declaration.
func Declare(game *Game) *Declaration { return &Declaration{game: game} }

// Game returns the game so far.
func (d *Declaration) Game() *Game { return d.game }

// Check notes a mistake, unless it is nil.
func (d *Declaration) Check(mistake error) {
	if mistake != nil {
		d.mistakes = append(d.mistakes, mistake.Error())
	}
}

// Finish returns the game, or one line with all that is wrong with it.
func (d *Declaration) Finish() (*Game, error) {
	whole := *d
	whole.mistakes = append([]string{}, d.mistakes...)
	whole.checkWhole()
	if len(whole.mistakes) > 0 {
		return nil, errors.New(strings.Join(whole.mistakes, "; "))
	}
	return d.game, nil
}

func (d *Declaration) checkWhole() {
	if d.game.Start == nil {
		d.Check(errors.New("the game has no scene: call AddScene"))
	}
	withWaypoints := 0
	for _, scene := range d.game.Scenes {
		if len(scene.Waypoints) > 0 {
			withWaypoints++
		}
		for _, command := range scene.Types(messages.CallKind_CALL_KIND_COMMAND) {
			if other := d.game.Characters.Command(messages.TypeID(protoreflect.FullName(command))); other != nil {
				d.Check(fmt.Errorf("%s handles the command %s, and the character handles %s: a client could reach only one",
					scene.Label, command, other.Name()))
			}
		}
	}
	if withWaypoints > MaxWaypointScenes {
		d.Check(fmt.Errorf("%d scenes have waypoints: use up to %d", withWaypoints, MaxWaypointScenes))
	}
}
