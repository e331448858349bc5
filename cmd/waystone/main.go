// Command waystone makes keys and games, and watches and administers a running cluster.
package main

import (
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/tool"
)

func main() { cli.Main(tool.Run) }
