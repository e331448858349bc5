// Package ws owns a node's WebSocket transport: the upgrade, the first message, and the reading of
// each socket. docs/protocol.md specifies what it sends.
package ws

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/hashicorp/go-hclog"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/stats"
	"github.com/waystone-engine/waystone/internal/transport"
	"github.com/waystone-engine/waystone/internal/transport/frames"
	"github.com/waystone-engine/waystone/internal/transport/gate"
)

// Pattern is the route of a Server in an http.ServeMux.
const Pattern = "GET " + frames.Path

// Config is what a Server needs. Stats and Logger may be nil.
type Config struct {
	Keys *keys.Ring
	// Acceptor may also be a transport.Drainer.
	Acceptor transport.Acceptor
	Stats    *stats.Node
	Logger   hclog.Logger
	// Origins are the pages that may connect, besides those of the node's own host: patterns as in
	// path.Match, for host[:port] or for scheme://host[:port]. A request with no Origin header is
	// not a browser's, and is allowed.
	Origins []string
	// ClientAddress says whose limit a request counts against, behind a proxy. Nil means the peer's.
	ClientAddress func(*http.Request) netip.Addr
}

// Server is the http.Handler for Pattern. An http.Server forgets a socket once it is upgraded, so
// this one must be closed too.
type Server struct {
	config  Config
	gate    *gate.Gate
	opening atomic.Int32
	rounds  rounds

	life    context.Context
	end     context.CancelFunc
	joining sync.Mutex // keeps running.Add apart from Close
	running sync.WaitGroup
}

// Handler returns a Server.
func Handler(config Config) *Server {
	if config.Logger == nil {
		config.Logger = hclog.NewNullLogger()
	}
	if config.ClientAddress == nil {
		config.ClientAddress = peerAddress
	}
	s := &Server{config: config, gate: gate.New(config.Stats)}
	s.life, s.end = context.WithCancel(context.Background())
	if drainer, ok := config.Acceptor.(transport.Drainer); ok {
		s.rounds = make(rounds, 1)
		s.running.Go(func() { s.rounds.run(s.life.Done(), drainer) })
	}
	return s
}

// Close ends every socket within about a second, and tells the Receiver of each open link. It must
// not be called from a Receiver or the Acceptor.
func (s *Server) Close() {
	s.joining.Lock()
	s.end()
	s.joining.Unlock()
	s.running.Wait()
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	from := s.config.ClientAddress(r)
	if !s.gate.AllowHandshake(time.Now(), from) {
		tryLater(w, http.StatusTooManyRequests, "too many connections from this address: try again in a second")
		return
	}
	if !s.join() {
		s.gate.Drop(gate.HandshakeBacklog)
		tryLater(w, http.StatusServiceUnavailable, "this node takes no connections now: try again, or try another")
		return
	}
	hijacker := &frames.Hijacker{ResponseWriter: w}
	conn, err := websocket.Accept(hijacker, r, &websocket.AcceptOptions{OriginPatterns: s.config.Origins})
	if err != nil {
		s.gate.Drop(gate.BadUpgrade)
		s.config.Logger.Debug("refused a WebSocket", "from", from, "error", hclog.Quote(err.Error()))
		s.opening.Add(-1)
		s.running.Done()
		return
	}
	p := &peer{server: s, socket: frames.New(conn, hijacker.Raw)}
	go func() { // lets the request, and all that net/http holds for it, go
		defer s.running.Done()
		p.serve()
	}()
}

// join counts a socket in opening and running, if there is room.
func (s *Server) join() bool {
	s.joining.Lock()
	defer s.joining.Unlock()
	if s.life.Err() != nil || s.opening.Load() >= maxOpening {
		return false
	}
	s.opening.Add(1)
	s.running.Add(1)
	return true
}

func peerAddress(r *http.Request) netip.Addr {
	from, _ := netip.ParseAddrPort(r.RemoteAddr) // those that do not parse share one limit
	return from.Addr()
}

func tryLater(w http.ResponseWriter, status int, text string) {
	w.Header().Set("Retry-After", "1")
	http.Error(w, text, status)
}

// rounds turns any number of packets into one call of Drained at the next round, as over UDP.
type rounds chan struct{}

func (r rounds) request() {
	select {
	case r <- struct{}{}:
	default:
	}
}

func (r rounds) run(done <-chan struct{}, drainer transport.Drainer) {
	for {
		select {
		case <-done:
			return
		case <-r:
			time.Sleep(gate.UntilRound(time.Now()))
			drainer.Drained()
		}
	}
}
