// Package pb holds the game's messages, generated from the .proto files in this folder.
package pb

//go:generate go run github.com/waystone-engine/waystone/cmd/waystone generate
