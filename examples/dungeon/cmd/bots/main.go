// Command bots plays the game with many scripted clients.
package main

import (
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/dungeon/game"
)

func main() { bots.Main(game.Bots...) }
