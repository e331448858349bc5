// Package client connects a Go program to a Waystone game.
//
// Connect logs a player in. The game then sends one input a tick and any commands, draws
// Client.Picture, and hears of the rest through the callbacks in Options. When a node drains or
// crashes, or the network path dies, the client makes a new link by itself: commands and events
// are neither lost nor repeated, and the game sees only a pause in the snapshots.
//
// Events, replies and looks are the game's own protobuf messages. Importing their generated
// package is all the registration that they need.
//
// The package owns the client's half of docs/session.md. Package bots runs many clients at once.
package client
