// Command shard runs one node of the example game.
package main

import (
	"github.com/waystone-engine/waystone"
	"github.com/waystone-engine/waystone/examples/frontier"
)

func main() { waystone.Main(frontier.New()) }
