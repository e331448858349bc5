package scaffold

import (
	"context"
	_ "embed" // for the generator
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
)

// The generator's module. A file named go.mod could not be embedded, or fetched with ours.
var (
	//go:embed generator/main.go
	generatorMain []byte
	//go:embed generator/go.mod.txt
	generatorMod []byte
	//go:embed generator/go.sum.txt
	generatorSum []byte
)

// Generate writes a .pb.go file beside each .proto file of a folder, in a Go package that is named
// after the folder. They may import each other and the well-known types. If one has a mistake,
// nothing is written.
func Generate(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	names, err := fs.Glob(os.DirFS(dir), "*.proto")
	if err != nil || len(names) == 0 {
		return fmt.Errorf("there is no .proto file in %s: name the folder that holds them, as in `waystone generate pb`", dir)
	}
	pkg := filepath.Base(dir)
	if !token.IsIdentifier(pkg) {
		return fmt.Errorf("the folder's name, %q, cannot name a Go package: use one such as pb", pkg)
	}
	module, err := os.MkdirTemp("", "waystone-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(module)
	if err := write(module, map[string][]byte{"main.go": generatorMain, "go.mod": generatorMod, "go.sum": generatorSum}); err != nil {
		return err
	}
	run := goCommand(ctx, module, append([]string{"run", "-mod=readonly", "main.go", dir, pkg}, names...)...)
	if printed, err := run.CombinedOutput(); err != nil {
		return goError(err, string(printed))
	}
	return nil
}
