// Package scaffold owns `waystone new`, which starts a game in a module of its own, and
// `waystone generate`, which compiles that game's messages.
//
// A new game is a copy of examples/minimal from the very source that it builds against. So the
// template is compiled and tested like any other code, and always fits the API.
package scaffold

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/script"
)

// Options describes a new game. Only Dir is required.
type Options struct {
	Dir string
	// Name is the game's. The default is the last element of Dir.
	Name string
	// Module is its module path. The default is Name.
	Module string
	// Source is a folder that holds Waystone, or a version of it. The default is where this program came from.
	Source string
}

// New writes a game into a folder that is empty or missing, and returns the Waystone that it builds
// against. It overwrites nothing, and after an error leaves no file behind.
func New(ctx context.Context, o Options) (Source, error) {
	if o.Dir == "" {
		return Source{}, cli.Usagef("the folder's name is empty: use `waystone new mygame`")
	}
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return Source{}, err
	}
	name := cmp.Or(o.Name, filepath.Base(dir))
	path := cmp.Or(o.Module, name)
	if err := cmp.Or(checkEmpty(dir), checkNames(name, path)); err != nil {
		return Source{}, err
	}
	source, err := findSource(ctx, o.Source, thisProgram())
	if err != nil {
		return Source{}, err
	}
	files, err := render(source.Dir, name, path)
	if err != nil {
		return Source{}, err
	}
	if files["go.mod"], files["go.sum"], err = moduleFiles(source, path); err != nil {
		return Source{}, err
	}
	return source, write(dir, files)
}

// reservedPaths mean something else to the go command, as a module's first element.
var reservedPaths = []string{"cmd", "go", "std", "toolchain", "vendor"}

func checkNames(name, path string) error {
	if err := script.CheckToken("game", name, script.MaxDeclaredName); err != nil {
		return cli.Usagef("%w, as the folder's name or with --name", err)
	}
	first, _, _ := strings.Cut(path, "/")
	err := module.CheckImportPath(path)
	_, _, validSuffix := module.SplitPathVersion(path)
	switch {
	case err != nil:
		err = cmp.Or(errors.Unwrap(err), err)
	case !validSuffix:
		err = errors.New("its version suffix is not one of /v2, /v3 and so on")
	case slices.Contains(reservedPaths, first):
		err = errors.New("the go command reserves it")
	case strings.HasPrefix(path+"/", waystoneModule+"/"):
		err = errors.New("it is Waystone's own")
	default:
		return nil
	}
	return cli.Usagef("%.200q cannot be a module's path (%w): pass one such as --module example.com/mygame", path, err)
}

// checkEmpty lets a .git folder pass, so that a game can start in a fresh clone.
func checkEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: name a new or empty folder", err)
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			return fmt.Errorf("%s is not empty (it holds %q), so nothing was written: name a new or empty folder", dir, entry.Name())
		}
	}
	return nil
}
