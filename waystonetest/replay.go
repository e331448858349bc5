package waystonetest

import (
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/internal/replay"
	"github.com/waystone-engine/waystone/internal/script"
)

// Replay runs a file from --record or [RecordTo] through a game's handlers, and returns how many
// ticks came out as they were recorded. The error names the first tick that did not.
func Replay[C proto.Message](game *waystone.Game[C], path string) (ticks int, err error) {
	declared, err := (*script.Declaration)(game).Finish()
	if err != nil {
		return 0, err
	}
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return replay.Play(declared, file)
}
