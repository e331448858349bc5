package worker

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	"github.com/waystone-engine/waystone/internal/bus/natsbus/embedded"
	"github.com/waystone-engine/waystone/internal/porttest"
	"github.com/waystone-engine/waystone/messages"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestItServesItsClusterUntilItIsStopped(t *testing.T) {
	server := must(embedded.Start(porttest.Address(t, "127.0.0.1"), t.TempDir(), hclog.NewNullLogger()))
	defer server.Close()
	admin := porttest.Address(t, "127.0.0.1")
	t.Setenv("WAYSTONE_STORE", "sqlite:"+filepath.Join(t.TempDir(), "world.db"))

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		ended <- Run(ctx, []string{"--nats", server.URL(), "--admin", admin, "--cluster", "eu", "--name", "w1", "--log-level", "off"})
	}()
	await := func(path string, status int) {
		t.Helper()
		for deadline := time.After(time.Minute); ; {
			if response, err := http.Get("http://" + admin + path); err == nil {
				if _ = response.Body.Close(); response.StatusCode == status {
					return
				}
			}
			select {
			case err := <-ended:
				t.Fatalf("the worker ended: %v", err)
			case <-deadline:
				t.Fatalf("%s never answered %d", path, status)
			case <-time.After(5 * time.Millisecond):
			}
		}
	}
	await("/readyz", http.StatusOK)

	conn := must(nats.Connect(server.URL(), nats.NoReconnect()))
	defer conn.Close()
	load := &messages.StoreRequest{Body: &messages.StoreRequest_Load{Load: &messages.Load{Actor: "ada", Token: "t"}}}
	answer := must(conn.Request("eu.persist.request", must(proto.Marshal(load)), time.Minute))
	var reply messages.StoreReply
	if err := proto.Unmarshal(answer.Data, &reply); err != nil || reply.GetLoaded().GetEpoch() != 1 {
		t.Errorf("got %v, %v", &reply, err)
	}

	server.Close()
	await("/readyz", http.StatusServiceUnavailable)
	await("/healthz", http.StatusOK)
	stop()
	if err := <-ended; err != nil {
		t.Errorf("a stop is no failure: %v", err)
	}
}

func TestABadStartNamesItsCauseAndNoPassword(t *testing.T) {
	taken := must(net.Listen("tcp", "127.0.0.1:0"))
	defer taken.Close()
	natsFlag := "--nats=nats://" + taken.Addr().String()
	for cause, args := range map[string][]string{
		"--nats is missing":  {"--store=postgres://u:secret@127.0.0.1/db"},
		"--store is missing": {natsFlag},
		"takes only flags":   {natsFlag, "postgres://u:secret@127.0.0.1/db"},
		"would lose":         {natsFlag, "--store=sqlite::memory:"},
		`worker name "a.b"`:  {natsFlag, "--store=x", "--name=a.b"},
		"cannot serve":       {natsFlag, "--store=x", "--admin=" + taken.Addr().String()},
		"no known kind":      {natsFlag, "--store=postgre://u:secret@127.0.0.1/db", "--admin=127.0.0.1:0"},
	} {
		err := cmp.Or(Run(t.Context(), args), errors.New("no error"))
		if text := err.Error(); !strings.Contains(text, cause) || strings.Contains(text, "secret") {
			t.Errorf("%v: got %q, want %q in it", args, text, cause)
		}
	}
}
