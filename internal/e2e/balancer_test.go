//go:build unix

package e2e

import (
	"cmp"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/waystone-engine/waystone/internal/proctest"
)

// balancer stands for a Service as kube-proxy runs it. A new flow goes to the next ready Pod. An old one
// stays with its Pod, terminating or not, until that fails its readiness probe often enough or is gone.
type balancer struct {
	socket net.PacketConn
	web    *httptest.Server

	mu    sync.Mutex
	ready []*pod
	turn  int
	flows map[string]flow
}

type flow struct {
	pod  *pod
	conn net.Conn
}

func newBalancer(t *testing.T) *balancer {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	check(t, err)
	b := &balancer{socket: socket, flows: map[string]flow{}}
	b.web = httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		b.mu.Lock()
		defer b.mu.Unlock()
		r.SetURL(&url.URL{Scheme: "http", Host: b.next().ports["http"]})
	}})
	t.Cleanup(func() {
		b.web.Close()
		socket.Close()
	})
	go b.forward()
	return b
}

func (b *balancer) next() *pod {
	b.turn++
	return b.ready[b.turn%len(b.ready)]
}

func (b *balancer) forward() {
	for datagram := make([]byte, 2048); ; {
		size, from, err := b.socket.ReadFrom(datagram)
		if err != nil {
			return
		}
		if conn := b.flowOf(from); conn != nil {
			_, _ = conn.Write(datagram[:size])
		}
	}
}

func (b *balancer) flowOf(from net.Addr) net.Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	if f, known := b.flows[from.String()]; known || len(b.ready) == 0 {
		return f.conn
	}
	to := b.next()
	conn, err := net.Dial("udp", to.ports["udp"])
	if err != nil {
		return nil
	}
	b.flows[from.String()] = flow{to, conn}
	go func() {
		for datagram := make([]byte, 2048); ; {
			size, err := conn.Read(datagram)
			if err != nil {
				return
			}
			_, _ = b.socket.WriteTo(datagram[:size], from)
		}
	}()
	return conn
}

// add takes a Pod that has passed its probes, and goes on probing it.
func (b *balancer) add(p *pod) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ready = append(b.ready, p)
	go func() {
		readiness := p.spec.Containers[0].ReadinessProbe
		for failures := 0; failures < cmp.Or(readiness.FailureThreshold, 3) && !p.Exited(); time.Sleep(time.Duration(readiness.PeriodSeconds) * time.Second) {
			if status, _ := proctest.Get(p.url(readiness)); status == http.StatusOK {
				failures = 0
			} else {
				failures++
			}
		}
		b.withdraw(p)
		b.mu.Lock()
		defer b.mu.Unlock()
		maps.DeleteFunc(b.flows, func(_ string, f flow) bool { return f.pod == p && f.conn.Close() == nil })
	}()
}

// withdraw sends a Pod no new flows.
func (b *balancer) withdraw(p *pod) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ready = slices.DeleteFunc(b.ready, func(other *pod) bool { return other == p })
}
