package scaffold

import (
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	templateName = "minimal"
	templateDir  = "examples/" + templateName
)

// templateKinds are the files that are copied. They leave out what running the example in place
// adds: programs, a database and a secret key.
var templateKinds = []string{".gitignore", ".go", ".html", ".js", ".md", ".proto"}

// render returns the template's files by slash path, as those of a game with a name and a module path.
func render(source, name, module string) (map[string][]byte, error) {
	root := filepath.Join(source, filepath.FromSlash(templateDir))
	template, files := os.DirFS(root), map[string][]byte{}
	rename := strings.NewReplacer(waystoneModule+"/"+templateDir, module, templateName, name)
	err := fs.WalkDir(template, ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() || !slices.Contains(templateKinds, path.Ext(file)):
			return nil
		case len(files) >= maxTemplateFiles:
			return fmt.Errorf("it has over %d files: remove what was added to it", maxTemplateFiles)
		}
		content, err := fs.ReadFile(template, file)
		if err != nil {
			return err
		}
		if files[file] = []byte(rename.Replace(string(content))); path.Ext(file) == ".go" {
			files[file], err = format.Source(files[file]) // The imports are now out of order.
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the template in %s: %w", root, err)
	}
	return files, nil
}
