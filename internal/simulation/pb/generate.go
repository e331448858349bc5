// Package pb holds the messages of the simulation's game.
package pb

//go:generate go run github.com/waystone-engine/waystone/cmd/waystone generate
