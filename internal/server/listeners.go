package server

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/waystone-engine/waystone/internal/transport/udp"
)

// ports are where a node takes players. They are opened first, so that a port in use changes nothing.
type ports struct {
	udp     udp.Socket
	players net.Listener
	// advertisedUDP, playersURL and advertisedURL hold the real ports, where the flags said 0.
	advertisedUDP, playersURL, advertisedURL string
}

func listen(o *options, closers *closers) (*ports, error) {
	l := &ports{}
	var err error
	if l.udp, err = udp.Listen(o.udp); err != nil {
		return nil, fmt.Errorf("--udp: %w", err)
	}
	closers.add(func() { _ = l.udp.Close() }) // Its server may have closed it already.
	if l.players, err = listenTCP("--http", o.http, closers); err != nil {
		return nil, err
	}
	l.playersURL = "http://" + l.players.Addr().String()
	if o.tlsCert != "" {
		certificate, err := tls.LoadX509KeyPair(o.tlsCert, o.tlsKey)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		l.playersURL = "https://" + l.players.Addr().String()
		l.players = tls.NewListener(l.players, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
	}
	l.advertisedUDP, l.advertisedURL = cmp.Or(o.advertiseUDP, l.udp.Addr().String()), cmp.Or(o.advertiseHTTP, l.playersURL)
	return l, nil
}

func listenTCP(flag, address string, closers *closers) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: give it another address", flag, err)
	}
	closers.add(func() { _ = listener.Close() }) // Its server may have closed it already.
	return listener, nil
}
