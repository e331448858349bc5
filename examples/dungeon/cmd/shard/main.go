// Command shard runs one node of the game.
package main

import (
	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/dungeon/game"
)

func main() { waystone.Main(game.New()) }
