// Package udp owns a node's encrypted UDP transport: the socket, the handshake, each link's keys
// and address, and the batching of system calls. docs/protocol.md specifies what it sends.
package udp

import (
	"maps"
	"net/netip"
	"runtime"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/internal/transport/gate"
)

// Config is what a Server needs. Stats and Logger may be nil.
type Config struct {
	Keys *keys.Ring
	// Acceptor may also be a transport.Drainer.
	Acceptor transport.Acceptor
	Stats    *stats.Node
	Logger   hclog.Logger
}

// Server serves links on one socket. It is a transport.Corker.
type Server struct {
	config    Config
	socket    Socket
	gate      *gate.Gate
	sender    sender
	drainer   transport.Drainer
	greetings chan Datagram
	help      chan struct{}

	mu    sync.RWMutex
	peers map[uint32]*peer // by link id, from the handshake's answer on

	closeOnce sync.Once
	done      chan struct{}
	running   sync.WaitGroup
}

// Serve takes socket over and serves it until Close.
func Serve(socket Socket, config Config) *Server {
	if config.Logger == nil {
		config.Logger = hclog.NewNullLogger()
	}
	s := &Server{
		config: config, socket: socket, gate: gate.New(config.Stats), peers: map[uint32]*peer{},
		greetings: make(chan Datagram, maxGreetings), help: make(chan struct{}), done: make(chan struct{}),
	}
	s.sender.socket, s.sender.gate = socket, s.gate
	s.drainer, _ = config.Acceptor.(transport.Drainer)
	s.running.Go(s.drainOnTime)
	for range min(runtime.GOMAXPROCS(0), maxDrainers) - 1 {
		s.running.Go(s.drainWhenAsked)
	}
	s.running.Go(newGreeter(s).run)
	return s
}

// Addr is the address that the server listens on.
func (s *Server) Addr() netip.AddrPort { return s.socket.Addr() }

// Cork holds sends back until Uncork.
func (s *Server) Cork() { s.sender.cork() }

// Uncork sends all that is held.
func (s *Server) Uncork() { s.sender.uncork() }

// Close frees the socket, and tells the Receiver of each open link. It sends nothing to clients. It
// must not be called from a Receiver or the Acceptor.
func (s *Server) Close() {
	s.closeOnce.Do(func() {
		close(s.done)
		if err := s.socket.Close(); err != nil {
			s.config.Logger.Warn("closing the UDP socket failed", "error", err)
		}
		s.running.Wait()
		s.mu.RLock()
		peers := slices.Collect(maps.Values(s.peers))
		s.mu.RUnlock()
		for _, p := range peers {
			if p.forget() && p.receiver != nil {
				p.receiver.Closed()
			}
		}
	})
}

func (s *Server) peer(id uint32) *peer {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.peers[id]
}
