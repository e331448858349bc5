// Package connection owns a node's end of every client's link.
//
// A gateway takes links from the transports and gives each a connection actor. That actor owns the
// link's sequence window, its snapshots and its one limiter, and stands between the client and its
// character. One relay actor for each shard in view brings that shard's frames to the node's
// connections, and carries their inputs back.
//
// Connections run on the goroutine of whoever sends to them. A packet in and a frame out cost no
// goroutine, timer or allocation of their own.
package connection
