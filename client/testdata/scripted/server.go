// Package scripted owns a stand-in server for the client's tests and examples. Its transport,
// links and snapshots are the real ones, on a simulated network; in place of the actors it has one
// lock, one shard, and switches with which a test makes things go wrong.
//
// Its game is made of well-known protobuf types. An input is a DoubleValue, the player's speed
// along X. A sheet is an Int64Value, a look is a StringValue with the player's name, and a command
// is done with itself as the reply.
package scripted

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"syscall"
	"time"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/snapshot"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/internal/transport/udp"
	"github.com/waystone-engine/waystone/internal/transport/ws"
	"github.com/waystone-engine/waystone/messages"
)

// The one scene's constants.
const (
	TickRate = 30
	quantum  = 0.01
)

// Server is some nodes around one shard. It is a client.Network. Read and change its fields, and
// those of its nodes and players, inside Do.
type Server struct {
	Net     *simnet.Network
	Nodes   []*Node
	Players map[string]*Player
	// Handle, if set, gives a command's result. With nil the command stays unanswered.
	Handle func(*Player, *messages.Command) *messages.Result
	// Paused stops the shard's ticks. Links stay alive.
	Paused bool
	// Cosmetics go out with the next tick.
	Cosmetics []snapshot.Cosmetic

	mu      sync.Mutex
	keys    *keys.Ring
	order   []*Player
	links   []*Link
	tick    uint64
	stop    context.CancelFunc
	ticking sync.WaitGroup
}

// Node is one way into a Server.
type Node struct {
	Name, URL, UDP string
	// Login, if set, answers logins in the node's place.
	Login http.HandlerFunc
	// Refusal, if set, answers handshakes.
	Refusal *messages.Closed
	// Farewell, if set, is sent on a new link in place of Welcome.
	Farewell *messages.Closed
	// Mute makes new links attach without a Welcome.
	Mute bool
	// Secretive leaves the other nodes out of Resume.
	Secretive bool

	server *Server
	udp    *udp.Server
	ws     *ws.Server
	dead   bool
}

// Start returns a running server. Its nodes are node-1 at http://10.0.0.1:7780, and so on.
func Start(nodes int) *Server {
	s := &Server{Net: simnet.New(1), Players: map[string]*Player{}, keys: must(keys.Parse([]byte(keys.Generate())))}
	for i := 1; i <= nodes; i++ {
		n := &Node{
			Name: fmt.Sprint("node-", i), URL: fmt.Sprintf("http://10.0.0.%d:7780", i), UDP: fmt.Sprintf("10.0.0.%d:7777", i), server: s,
		}
		n.udp = udp.Serve(udp.Portable(must(s.Net.Listen(n.UDP))), udp.Config{Keys: s.keys, Acceptor: n})
		n.ws = ws.Handler(ws.Config{Keys: s.keys, Acceptor: n})
		s.Nodes = append(s.Nodes, n)
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.ticking.Go(func() { s.run(ctx) })
	return s
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// Close stops everything.
func (s *Server) Close() {
	s.stop()
	s.ticking.Wait()
	for _, n := range s.Nodes {
		n.Kill()
	}
}

// Do runs f while the server does nothing else.
func (s *Server) Do(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

// URLs are those of all the nodes.
func (s *Server) URLs() (urls []string) {
	for _, n := range s.Nodes {
		urls = append(urls, n.URL)
	}
	return urls
}

// DialUDP is client.Network's.
func (s *Server) DialUDP(_ context.Context, address string) (io.ReadWriteCloser, error) {
	return s.Net.Dial(address)
}

// RoundTrip is client.Network's. It carries no WebSocket: serve a Node over HTTP for that.
func (s *Server) RoundTrip(request *http.Request) (*http.Response, error) {
	var found *Node
	s.Do(func() {
		for _, n := range s.Nodes {
			if n.URL == "http://"+request.URL.Host && !n.dead {
				found = n
			}
		}
	})
	if found == nil {
		return nil, syscall.ECONNREFUSED
	}
	recorder := httptest.NewRecorder()
	found.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// ServeHTTP takes logins and WebSockets.
func (n *Node) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var login http.HandlerFunc
	n.server.Do(func() { login = n.Login })
	switch {
	case r.Method == http.MethodGet:
		n.ws.ServeHTTP(w, r)
	case login != nil:
		login(w, r)
	default:
		n.Grant(w, r, n.UDP)
	}
}

// Grant answers a login with a ticket and a UDP address.
func (n *Node) Grant(w http.ResponseWriter, r *http.Request, address string) {
	var request struct{ Guest string }
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	ticket, secret := n.server.ticket(request.Guest, 0)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"character": request.Guest, "ticket": ticket, "secret": secret, "udp": []string{address}, "protocol": link.ProtocolVersion,
	})
}

func (s *Server) ticket(character string, login uint64) (ticket, secret []byte) {
	ticket, key := s.keys.Issue(keys.Ticket{Character: character, Login: login, Expires: time.Now().Add(time.Hour)})
	return ticket, key[:]
}

// Kill stops a node without a word. Call it outside Do.
func (n *Node) Kill() {
	n.server.Do(func() { n.dead = true })
	n.udp.Close()
	n.ws.Close()
}

func (s *Server) run(ctx context.Context) {
	start := time.Now()
	for beat := 1; ; beat++ {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Until(start.Add(time.Duration(beat) * time.Second / TickRate))):
			s.Do(s.step)
		}
	}
}

func (s *Server) step() {
	var frame *snapshot.Frame
	if !s.Paused {
		s.tick++
		frame, s.Cosmetics = &snapshot.Frame{Tick: s.tick, Cosmetics: s.Cosmetics}, nil
		for _, p := range s.order {
			frame.Entities = append(frame.Entities, p.step())
		}
	}
	for _, l := range s.links {
		l.show(frame)
	}
}
