// Package embedded owns the NATS server that runs inside a node on one machine.
package embedded

import (
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats-server/v2/server"

	"github.com/waystone-engine/waystone/internal/bus/natsbus"
)

// Server is a running NATS server with JetStream.
type Server struct{ nats *server.Server }

// Start runs a server that listens on an address and keeps its files under dir. Port 0 takes a free port.
func Start(listen, dir string, logger hclog.Logger) (*Server, error) {
	host, port, err := splitAddress(listen)
	if err != nil {
		return nil, fmt.Errorf("--nats-listen %q is not an address: write HOST:PORT", listen)
	}
	nats, err := server.NewServer(&server.Options{
		ServerName: "embedded", Host: host, Port: port,
		JetStream: true, StoreDir: dir, NoSigs: true,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start the embedded NATS: %w", err)
	}
	log := &serverLog{logger: logger}
	nats.SetLogger(log, false, false)
	nats.Start()
	if log.fatal.Load() == nil && nats.ReadyForConnections(startTimeout) {
		log.started.Store(true)
		return &Server{nats}, nil
	}
	nats.Shutdown()

	cause := errors.New("it did not become ready")
	if fatal := log.fatal.Load(); fatal != nil {
		cause = *fatal
	}
	if failed, ok := errors.AsType[*net.OpError](cause); ok {
		return nil, fmt.Errorf("the embedded NATS cannot listen on %s (%w): choose another --nats-listen, or join that NATS with --nats", listen, failed.Err)
	}
	return nil, fmt.Errorf("cannot start the embedded NATS in %s: %w", dir, cause)
}

func splitAddress(listen string) (host string, port int, err error) {
	host, digits, err := net.SplitHostPort(listen)
	if err != nil {
		return "", 0, err
	}
	number, err := strconv.ParseUint(digits, 10, 16)
	if number == 0 {
		return host, server.RANDOM_PORT, err
	}
	return host, int(number), err
}

// Options make natsbus connect without a socket.
func (s *Server) Options() natsbus.Options { return natsbus.Options{InProcess: s.nats} }

// URL is where other processes reach the server.
func (s *Server) URL() string { return s.nats.ClientURL() }

// Close stops the server and waits for it.
func (s *Server) Close() {
	s.nats.Shutdown()
	s.nats.WaitForShutdown()
}

// serverLog passes the server's log to hclog. Its notices are a banner, so they count as debugging.
type serverLog struct {
	logger  hclog.Logger
	started atomic.Bool
	fatal   atomic.Pointer[error]
}

func (l *serverLog) Noticef(format string, v ...any) { l.logger.Debug(fmt.Sprintf(format, v...)) }
func (l *serverLog) Debugf(format string, v ...any)  { l.logger.Trace(fmt.Sprintf(format, v...)) }
func (l *serverLog) Tracef(format string, v ...any)  { l.logger.Trace(fmt.Sprintf(format, v...)) }
func (l *serverLog) Warnf(format string, v ...any)   { l.logger.Warn(fmt.Sprintf(format, v...)) }
func (l *serverLog) Errorf(format string, v ...any)  { l.logger.Error(fmt.Sprintf(format, v...)) }

// Fatalf is the only way in which the server says why it did not start.
func (l *serverLog) Fatalf(format string, v ...any) {
	if l.started.Load() {
		l.Errorf(format, v...)
		return
	}
	cause := fmt.Errorf(format, v...)
	for _, value := range v {
		if err, ok := value.(error); ok {
			cause = err
		}
	}
	l.fatal.CompareAndSwap(nil, &cause)
}
