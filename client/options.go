package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
)

// Options says where and as whom to log in, and what to call when something happens.
//
// Callbacks run one after another, in the order of their causes, on a goroutine of their own. They
// may call any method of the Client, and may block, although later callbacks then wait.
type Options struct {
	// URLs are the HTTP addresses of nodes, or of a balancer before them, such as
	// "http://127.0.0.1:7780". They are tried in order.
	URLs []string
	// Guest is the name to play under, where the game takes guests. Set it or Token.
	Guest string
	// Token proves the player's account, and Character names one of that account's characters.
	Token, Character string

	// Transport is UDP unless it is set.
	Transport Transport
	// InterpolationDelay is how far Client.Picture stays behind the newest snapshot, at most 1 s.
	// The default is 100 ms, or two ticks if that is longer.
	InterpolationDelay time.Duration
	// Loss, from 0 to below 1, and Latency simulate a bad network. Each applies in both directions,
	// to all packets after the handshake.
	Loss    float64
	Latency time.Duration
	// Network replaces the machine's own, for tests that run without sockets.
	Network Network

	// OnSpawn is the first callback. It runs once, before Connect returns.
	OnSpawn func(Spawn)
	// OnUnlocked is told of a waypoint that the character has discovered since it spawned. If a
	// server crashes before that is saved, it can be lost, and discovered again.
	OnUnlocked func(scene string, waypoint int)
	// OnSaved is told once of each waypoint that the database has committed since the spawn.
	OnSaved func(scene string, waypoint int)
	// OnEvent is given each event of the game, cosmetic ones too.
	OnEvent func(proto.Message)
	// OnView is told of each view, the first included.
	OnView func(View)
	// OnSnapshot says that Client.Latest has changed. If it falls behind, one call covers several.
	OnSnapshot func()
}

// Transport is the kind of link that a client makes.
type Transport int

// The transports. They carry the same packets.
const (
	// UDP is the faster, and a lost packet holds up no other.
	UDP Transport = iota
	// WebSocket goes wherever HTTP does.
	WebSocket
)

// Network is all that a client needs of the outside world.
type Network interface {
	// RoundTripper carries logins and WebSocket upgrades.
	http.RoundTripper
	// DialUDP returns a datagram socket on a new local port, connected to a "host:port". Each
	// Read or Write is one datagram, and Close interrupts Read.
	DialUDP(ctx context.Context, address string) (io.ReadWriteCloser, error)
}

// systemNetwork is the machine's own.
type systemNetwork struct{ http.RoundTripper }

func (systemNetwork) DialUDP(ctx context.Context, address string) (io.ReadWriteCloser, error) {
	return new(net.Dialer).DialContext(ctx, "udp", address)
}

// checked returns the options with their defaults, and with URLs of their own in one form.
func (o Options) checked() (Options, error) {
	switch {
	case len(o.URLs) == 0:
		return o, errors.New("no URL to log in at: give a node's HTTP address, such as http://127.0.0.1:7780")
	case (o.Guest == "") == (o.Token == ""):
		return o, errors.New("set one of Options.Guest and Options.Token")
	case o.Transport != UDP && o.Transport != WebSocket:
		return o, fmt.Errorf("transport %d is unknown: use UDP or WebSocket", o.Transport)
	case !(o.Loss >= 0 && o.Loss < 1):
		return o, fmt.Errorf("a loss of %v is out of range: use a fraction from 0 to below 1", o.Loss)
	case o.Latency < 0 || o.Latency > maxLatency:
		return o, fmt.Errorf("a latency of %s is out of range: use 0 to %s", o.Latency, maxLatency)
	case o.InterpolationDelay < 0 || o.InterpolationDelay > maxDelay:
		return o, fmt.Errorf("an interpolation delay of %s is out of range: use 0 to %s", o.InterpolationDelay, maxDelay)
	}
	given := o.URLs
	o.URLs = nil
	for _, text := range given {
		u, err := url.Parse(text)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
			return o, fmt.Errorf("%q is not a node's URL: use the form http://127.0.0.1:7780", text)
		}
		if u.User != nil {
			return o, fmt.Errorf("the URL %s holds credentials: log in with Options.Token instead", u.Redacted())
		}
		o.URLs = append(o.URLs, strings.TrimRight(u.String(), "/"))
	}
	if o.Network == nil {
		o.Network = systemNetwork{http.DefaultTransport}
	}
	return o, nil
}

func (o *Options) delayAt(tickRate int) time.Duration {
	if o.InterpolationDelay > 0 {
		return o.InterpolationDelay
	}
	return max(defaultDelay, minDelayTicks*time.Second/time.Duration(tickRate))
}
