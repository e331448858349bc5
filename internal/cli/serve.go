package cli

import (
	"errors"
	"net"
	"net/http"

	"github.com/hashicorp/go-hclog"
)

// Serve serves HTTP on listener in the background, with bounds on what a slow or idle client can
// hold. Closing the server, or shutting it down, closes the listener.
func Serve(listener net.Listener, handler http.Handler, logger hclog.Logger) *http.Server {
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: readHeaderTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          logger.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Warn}),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			logger.Error("the HTTP server stopped", "address", listener.Addr().String(), "error", err)
		}
	}()
	return server
}
