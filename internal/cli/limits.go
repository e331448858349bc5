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

const (
	// heapTenths of a container's memory are the runtime's. The rest is for the program's code, its
	// sockets' buffers, and what is allocated while a collection runs.
	heapTenths = 9
	// noMemoryLimit is far above any machine's memory, and below the figure that cgroups v1 gives for "none".
	noMemoryLimit = 1 << 60
)
