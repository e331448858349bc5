package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// write creates files, named by slash paths, under a folder. If one exists or cannot be written,
// it removes all that it had created.
func write(dir string, files map[string][]byte) error {
	var made created
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := made.file(filepath.Join(dir, filepath.FromSlash(name)), files[name]); err != nil {
			for _, path := range slices.Backward(made) {
				_ = os.Remove(path) // The first error is the one that matters.
			}
			return fmt.Errorf("nothing was written: %w", err)
		}
	}
	return nil
}

// created lists new files and folders, each after the folder that holds it.
type created []string

func (c *created) file(path string, content []byte) error {
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (c *created) folder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	}
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*c = append(*c, path)
	return nil
}
