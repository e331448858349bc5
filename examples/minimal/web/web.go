// Package web holds the game's page.
package web

import "embed"

// Files are served on the players' HTTP port.
//
//go:embed *.html *.js
var Files embed.FS
