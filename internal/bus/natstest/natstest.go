// Package natstest runs real NATS servers on loopback for tests, which may stop, wipe and restart them.
package natstest

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/waystone-engine/waystone/internal/bus/natsbus"
	"github.com/waystone-engine/waystone/internal/porttest"
)

// Patience bounds a wait for anything that should happen, on a machine that may be overloaded.
const Patience = time.Minute

// Server has JetStream, and keeps its port and its files from one Start to the next.
type Server struct {
	// Options are read by Start.
	Options server.Options

	tb      testing.TB
	running *server.Server
}

// New returns a server that has not started. It stops when the test ends.
func New(tb testing.TB) *Server {
	s := &Server{tb: tb, Options: server.Options{
		Host: "127.0.0.1", Port: porttest.Port(tb), JetStream: true, StoreDir: tb.TempDir(), NoSigs: true, NoLog: true,
	}}
	tb.Cleanup(s.Stop)
	return s
}

// NewCluster returns three servers that know of each other, and have not started.
func NewCluster(tb testing.TB) []*Server {
	var servers []*Server
	var routes []string
	for i := range 3 {
		port := porttest.Port(tb)
		s := New(tb)
		s.Options.ServerName = fmt.Sprint("nats-", i)
		s.Options.Cluster = server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: port}
		servers, routes = append(servers, s), append(routes, fmt.Sprint("nats://127.0.0.1:", port))
	}
	for _, s := range servers {
		s.Options.Routes = server.RoutesFromStr(strings.Join(routes, ","))
	}
	return servers
}

// Start returns once the server takes connections.
func (s *Server) Start() *Server {
	s.tb.Helper()
	running, err := server.NewServer(s.Options.Clone())
	if err != nil {
		s.tb.Fatal(err)
	}
	s.running = running
	if running.Start(); !running.ReadyForConnections(Patience) {
		s.tb.Fatal("NATS did not start")
	}
	return s
}

// Stop returns once the server has stopped.
func (s *Server) Stop() {
	if s.running != nil {
		s.running.Shutdown()
		s.running.WaitForShutdown()
		s.running = nil
	}
}

// Wipe deletes the files of a server that has stopped.
func (s *Server) Wipe() {
	if err := os.RemoveAll(s.Options.StoreDir); err != nil {
		s.tb.Fatal(err)
	}
}

// NATS returns the server that runs now, or nil.
func (s *Server) NATS() *server.Server { return s.running }

// Host is the address that the server listens on while it runs.
func (s *Server) Host() string { return fmt.Sprint("127.0.0.1:", s.Options.Port) }

// Dial returns a connection that closes when the test ends.
func (s *Server) Dial() *natsbus.Conn {
	s.tb.Helper()
	conn, err := natsbus.Dial(natsbus.Options{URL: s.Host()}, "test", hclog.NewNullLogger())
	if err != nil {
		s.tb.Fatal(err)
	}
	s.tb.Cleanup(conn.Close)
	return conn
}

// Until waits for a condition.
func Until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for end := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			tb.Fatalf("not within %v: %s", Patience, what)
		}
	}
}

// Next waits for a value.
func Next[T any](tb testing.TB, values <-chan T) (value T) {
	tb.Helper()
	select {
	case value = <-values:
	case <-time.After(Patience):
		tb.Fatalf("nothing came within %v", Patience)
	}
	return value
}
