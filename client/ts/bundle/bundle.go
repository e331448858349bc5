// Package bundle holds the TypeScript client as one file, for a game whose page has no build step.
// docs/browser.md shows its use.
package bundle

import _ "embed" // for JS

// JS is an ES module that exports the client and loadMessages. Serve it as text/javascript.
//
//go:embed waystone.js
var JS []byte
