// Package web holds the example game's page. The page is built from src/ by "make generate" and
// committed, so that running the game needs no npm.
package web

import (
	"embed"
	"io/fs"
)

//go:embed dist
var built embed.FS

// Files returns the page, with index.html at its root.
func Files() fs.FS {
	files, err := fs.Sub(built, "dist")
	if err != nil {
		panic(err) // Only an invalid path fails, and this one is constant.
	}
	return files
}
