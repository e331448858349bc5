// Package adminhttp owns the routes that every program serves on its admin port: health, readiness,
// metrics and profiles.
package adminhttp

import (
	"io"
	"net/http"
	"net/http/pprof"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Routes returns /healthz, /readyz, /metrics and /debug/pprof/. /healthz depends on nothing, so that
// an outage elsewhere restarts no process. /readyz answers 503 with the text of ready's error.
// /metrics has the Go runtime's and the process's figures besides those of the gatherers.
func Routes(ready func() error, gatherers ...prometheus.Gatherer) *http.ServeMux {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	mux := http.NewServeMux()
	mux.Handle("GET /healthz", probe(func() error { return nil }))
	mux.Handle("GET /readyz", probe(ready))
	mux.Handle("GET /metrics", promhttp.HandlerFor(append(prometheus.Gatherers{process}, gatherers...),
		promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	// There is no /debug/pprof/cmdline: the arguments may hold a password.
	return mux
}

func probe(check func() error) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if err := check(); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n") // A prober that has left needs no answer.
	}
}
