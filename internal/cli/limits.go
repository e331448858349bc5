package cli

import "time"

// The bounds of an HTTP server. A handler that needs longer moves its own deadline with an
// http.ResponseController, and a WebSocket sheds them all when it takes over the connection.
const (
	// readHeaderTimeout frees a connection whose client sends its request slowly, or not at all.
	readHeaderTimeout = 10 * time.Second
	// readTimeout does the same for a whole request. Bodies here are a few kilobytes.
	readTimeout = 20 * time.Second
	// writeTimeout covers a handler and its answer: enough for a page's script on a poor link.
	writeTimeout = 2 * time.Minute
	// idleTimeout outlasts the 60 s of common load balancers, so that they close first.
	idleTimeout = 75 * time.Second
	// maxHeaderBytes leaves room for the cookies of a site that shares the game's domain.
	maxHeaderBytes = 32 << 10
)
