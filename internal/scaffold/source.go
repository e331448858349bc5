package scaffold

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/semver"

	"github.com/waystone-engine/waystone/internal/cli"
)

// Source is the Waystone that a game builds against. Its fields are those of `go mod download -json`.
type Source struct {
	// Dir holds its files.
	Dir string
	// Version is empty for a checkout or an unpacked archive, which the game names with a replace directive.
	Version       string
	Sum, GoModSum string
}

// origin is what a program knows of where it came from.
type origin struct {
	// version and sum are set if the go command fetched the source, as in `go install …@version`.
	version, sum string
	// folders may hold the source, the likeliest first.
	folders []string
}

func thisProgram() (o origin) {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == waystoneModule && info.Main.Sum != "" && info.Main.Replace == nil {
		o.version, o.sum = info.Main.Version, info.Main.Sum
	}
	// A checkout and an archive both keep the program in bin/, wherever they are moved.
	if program, err := os.Executable(); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			o.folders = append(o.folders, filepath.Join(program, "..", ".."))
		}
	}
	// Unless it was built with -trimpath, it knows where it was compiled.
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		o.folders = append(o.folders, filepath.Join(file, "..", "..", ".."))
	}
	return o
}

func findSource(ctx context.Context, given string, from origin) (Source, error) {
	if given != "" {
		return namedSource(ctx, given)
	}
	if from.version != "" {
		source, err := download(ctx, from.version)
		if err == nil && source.Sum != from.sum {
			err = fmt.Errorf("the source of %s is not what this program was built from: install the program again, or pass --source", from.version)
		}
		return source, err
	}
	for _, dir := range from.folders {
		if _, err := readModule(dir); err == nil {
			return Source{Dir: dir}, nil
		}
	}
	return Source{}, errors.New("cannot find the Waystone source that this program came from: " +
		"pass --source with the folder of a checkout or an unpacked archive, or with a version such as v1.0.0")
}

func namedSource(ctx context.Context, given string) (Source, error) {
	if _, err := os.Stat(given); errors.Is(err, fs.ErrNotExist) && semver.IsValid(given) {
		return download(ctx, given)
	}
	dir, err := filepath.Abs(given)
	if err == nil {
		_, err = readModule(dir)
	}
	if err != nil {
		return Source{}, cli.Usagef("--source %.200q is neither a folder that holds Waystone nor a version such as v1.0.0: %w", given, err)
	}
	return Source{Dir: dir}, nil
}

// download finds a version in the module cache, or else fetches it as the go command is set up to.
func download(ctx context.Context, version string) (Source, error) {
	// An empty folder keeps the module that the user stands in out of it.
	empty, err := os.MkdirTemp("", "waystone-")
	if err != nil {
		return Source{}, err
	}
	defer os.RemoveAll(empty)
	command := goCommand(ctx, empty, "mod", "download", "-json", waystoneModule+"@"+version)
	// The public checksum database does not know an unpublished module. The game's go.sum pins it.
	command.Env = append(command.Env, "GONOSUMDB="+waystoneModule)
	var complaints bytes.Buffer
	command.Stderr = &complaints
	output, err := command.Output()
	var answer struct {
		Source
		Error string
	}
	if err = errors.Join(err, json.Unmarshal(output, &answer)); err != nil {
		return Source{}, fmt.Errorf("cannot fetch Waystone %s: pass --source with a checkout's folder, or set up git and GOPRIVATE as for `go install`: %w",
			version, goError(err, answer.Error+complaints.String()))
	}
	return answer.Source, nil
}
