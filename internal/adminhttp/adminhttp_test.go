package adminhttp

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

func TestOnlyReadinessDependsOnTheProgram(t *testing.T) {
	registry := prometheus.NewRegistry()
	promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: "saves_total"}).Add(3)
	ready := Routes(func() error { return nil }, registry)
	failing := Routes(func() error { return errors.New("no database") }, registry)

	for _, c := range []struct {
		routes *http.ServeMux
		path   string
		status int
		text   string
	}{
		{ready, "/readyz", http.StatusOK, "ok"},
		{failing, "/readyz", http.StatusServiceUnavailable, "no database"},
		{failing, "/healthz", http.StatusOK, "ok"},
		{failing, "/metrics", http.StatusOK, "saves_total 3"},
		{failing, "/metrics", http.StatusOK, "go_goroutines"},
		{failing, "/debug/pprof/goroutine?debug=1", http.StatusOK, "goroutine profile"},
		{ready, "/debug/pprof/cmdline", http.StatusNotFound, ""},
	} {
		response := httptest.NewRecorder()
		c.routes.ServeHTTP(response, httptest.NewRequest(http.MethodGet, c.path, nil))
		if response.Code != c.status || !strings.Contains(response.Body.String(), c.text) {
			t.Errorf("%s: got %d %.80q, want %d with %q", c.path, response.Code, response.Body, c.status, c.text)
		}
	}
}
