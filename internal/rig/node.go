package rig

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/waystone-engine/waystone/internal/bus/membus"
	"github.com/waystone-engine/waystone/internal/login"
	"github.com/waystone-engine/waystone/internal/node"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/internal/transport/udp"
	"github.com/waystone-engine/waystone/messages"
)

// Node is one simulated process.
type Node struct {
	*node.Node
	Name, URL string
	Stats     *stats.Node
	Endpoint  *membus.Endpoint
	Socket    *simnet.Conn

	rig     *Rig
	players http.Handler
	resume  atomic.Pointer[func()]
}

// AddNode starts a node under a new name, and returns once it has joined.
func (r *Rig) AddNode() (_ *Node, err error) {
	number := r.number()
	host := fmt.Sprintf("10.0.%d.%d", number/256, number%256)
	n := &Node{Name: fmt.Sprint("node-", number), URL: "http://" + host, Stats: stats.NewNode(), rig: r}
	if n.Socket, err = r.Net.Listen(host + ":7777"); err != nil {
		return nil, err
	}
	n.Endpoint = r.Bus.Endpoint(n.Name)
	skew := r.Skew
	ctx, cancel := context.WithTimeout(context.Background(), joinTimeout)
	defer cancel()
	n.Node, err = node.Start(ctx, node.Config{
		Game: r.Game, Name: n.Name, Subjects: messages.DefaultSubjects,
		Bus: n.Endpoint, Members: n.Endpoint.Bucket("members"), Owners: n.Endpoint.Bucket("owners"), Keys: r.keys,
		Socket: udp.Portable(n.Socket), UDP: host + ":7777", HTTP: n.URL, Login: login.Options{Guests: true},
		Limits: r.Limits, Recordings: r.recordings, Clock: func() time.Time { return time.Now().Add(skew) },
		Stats: n.Stats, Logger: r.Logger.With("node", n.Name),
	})
	if err != nil {
		n.Endpoint.Close()
		return nil, err
	}
	n.players = n.Players()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.nodes = append(r.nodes, n)
	return n, nil
}

// Kill is kill -9.
func (n *Node) Kill() {
	n.Socket.SetCut(true)
	n.Endpoint.Close()
	if resume := n.resume.Swap(nil); resume != nil {
		(*resume)()
	}
	n.Close()
	n.rig.mu.Lock()
	defer n.rig.mu.Unlock()
	n.rig.nodes = slices.DeleteFunc(n.rig.nodes, func(other *Node) bool { return other == n })
}

// Stop is SIGTERM. It returns the error with which the process would exit.
func (n *Node) Stop() error {
	defer n.Kill()
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	return n.Drain(ctx, 0)
}

// Pause is SIGSTOP, except that its clients' packets are lost rather than queued.
func (n *Node) Pause() {
	member, err := n.Cluster()
	if err != nil || n.Paused() {
		return
	}
	n.Socket.SetCut(true)
	actors, bus := member.Pause(), n.Endpoint.Pause()
	resume := func() {
		bus()
		actors()
	}
	n.resume.Store(&resume)
}

// Continue is SIGCONT.
func (n *Node) Continue() {
	if resume := n.resume.Swap(nil); resume != nil {
		n.Socket.SetCut(false)
		(*resume)()
	}
}

// Paused reports whether the node is between Pause and Continue.
func (n *Node) Paused() bool { return n.resume.Load() != nil }
