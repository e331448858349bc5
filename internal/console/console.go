// Package console owns the page on a node's admin port, which shows a cluster as its monitor and event
// subjects describe it, and the routes behind that page's buttons.
package console

import (
	"embed"
	"io/fs"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/waystone-engine/waystone/internal/bus"
	"github.com/waystone-engine/waystone/messages"
)

//go:embed static/*.html static/*.css static/*.js static/*.svg
var static embed.FS

// policy lets the page load only its own files, and lets no other site frame its buttons.
const policy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// Config is what a console shows.
type Config struct {
	Bus     bus.Bus
	Cluster messages.Subjects
	// Controls is nil for a console with no buttons. Such a console subscribes only while it is watched.
	Controls Controls
	// Loopback says that only this machine can reach the port.
	Loopback bool
}

// Console serves the page.
type Console struct {
	config  Config
	viewers chan struct{}
	history history
	forget  func()
}

// New returns a console. One with buttons keeps the latest events until Close.
func New(config Config) (_ *Console, err error) {
	c := &Console{config: config, viewers: make(chan struct{}, maxViewers), forget: func() {}}
	if config.Controls != nil {
		c.forget, err = config.Bus.Subscribe(config.Cluster.Event("*"), "", c.history.add)
	}
	return c, err
}

// Close stops keeping events. Streams end with their HTTP server.
func (c *Console) Close() { c.forget() }

// Mount adds the console's routes.
func (c *Console) Mount(routes *http.ServeMux) {
	files, _ := fs.Sub(static, "static") // The name is a valid path.
	routes.Handle("GET /", c.guard(http.FileServerFS(files).ServeHTTP))
	routes.Handle("GET /api/feed", c.guard(c.feed))
	routes.Handle("GET /api/panel", c.guard(c.panel))
	routes.Handle("POST /api/{button}", c.guard(c.press))
}

// guard keeps other web sites out. A browser tells of a request from another origin. A site that has
// pointed its own DNS name at this machine is the same origin to the browser, but its name is in Host.
// So a button takes only an address or localhost, and so does every route of a loopback port.
func (c *Console) guard(next http.HandlerFunc) http.Handler {
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if (c.config.Loopback || r.Method == http.MethodPost) && !isDirect(r.Host) {
			http.Error(w, "open the console at its IP address or at localhost, not under another name", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next(w, r)
	}))
}

func isDirect(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	_, err := netip.ParseAddr(name)
	return err == nil || strings.EqualFold(name, "localhost")
}
