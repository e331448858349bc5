// Command persist-worker commits what a cluster's nodes save to PostgreSQL or SQLite.
package main

import (
	"github.com/waystone-engine/waystone/internal/cli"
	"github.com/waystone-engine/waystone/internal/worker"
)

func main() { cli.Main(worker.Run) }
