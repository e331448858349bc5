// Command bots plays the example game with many scripted clients.
package main

import (
	"github.com/waystone-engine/waystone/client/bots"
	"github.com/waystone-engine/waystone/examples/frontier/scenarios"
)

func main() { bots.Main(scenarios.All()...) }
