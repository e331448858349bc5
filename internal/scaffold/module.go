package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"
)

const waystoneModule = "github.com/waystone-engine/waystone"

// moduleFiles returns a game's go.mod and go.sum. They repeat Waystone's requirements and checksums,
// so the game builds without `go mod tidy`, and without the network if Waystone does.
func moduleFiles(source Source, path string) (mod, sum []byte, err error) {
	ours, err := readModule(source.Dir)
	if err != nil {
		return nil, nil, err
	}
	if sum, err = os.ReadFile(filepath.Join(source.Dir, "go.sum")); err != nil {
		return nil, nil, err
	}
	game := &modfile.File{}
	err = errors.Join(game.AddModuleStmt(path), game.AddGoStmt(ours.Go.Version))

	required := []*modfile.Require{{}}
	required[0].Mod.Path, required[0].Mod.Version = waystoneModule, cmp.Or(source.Version, "v0.0.0")
	for _, r := range ours.Require {
		required = append(required, &modfile.Require{Mod: r.Mod, Indirect: r.Mod.Path != "google.golang.org/protobuf"})
	}
	game.SetRequireSeparateIndirect(required)

	// This gives the game `go tool waystone` at its own version, and keeps `go mod tidy` from
	// dropping what `go generate` needs.
	err = errors.Join(err, game.AddTool(waystoneModule+"/cmd/waystone"))
	if source.Version == "" {
		err = errors.Join(err, game.AddReplace(waystoneModule, "", source.Dir, ""))
	} else {
		sum = fmt.Appendf(sum, "%[1]s %[2]s %[3]s\n%[1]s %[2]s/go.mod %[4]s\n", waystoneModule, source.Version, source.Sum, source.GoModSum)
	}
	if err != nil {
		return nil, nil, err
	}
	game.Cleanup()
	mod, err = game.Format()
	return mod, sum, err
}

// readModule parses the go.mod of a folder that holds Waystone.
func readModule(dir string) (*modfile.File, error) {
	path := filepath.Join(dir, "go.mod")
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := modfile.ParseLax(path, content, nil)
	if err == nil && (file.Module == nil || file.Module.Mod.Path != waystoneModule || file.Go == nil) {
		err = fmt.Errorf("%s is not that of %s", path, waystoneModule)
	}
	return file, err
}
