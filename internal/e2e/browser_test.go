//go:build unix

package e2e

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/proctest"
)

// browse runs a Playwright script in the installed Chromium.
func browse(t *testing.T, script string, args ...string) {
	t.Helper()
	root := proctest.Root(t)
	read(t, script)
	run(t, root, append([]string{proctest.Need(t, filepath.Join(root, "node_modules", ".bin", "tsx")), script, proctest.Need(t, "chromium")}, args...)...)
}

func TestTwoPeoplePlayInABrowser(t *testing.T) {
	t.Parallel()
	n := proctest.Embedded(t).Nodes[0]
	browse(t, "examples/frontier/web/test/play.ts", n.URL, n.Admin)
}

func TestANewcomerDrainsANodeFromTheConsole(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t)
	n, ada := c.Nodes[0], join(t, "ada", c.URLs()...)
	check(t, c.Conn.Publish("waystone.event.panic", []byte(`{"kind":"panic","time":"2026-01-01T00:00:00Z","node":"first","actor":"<img src=x onerror=alert(1)>"}`)))
	otherSite := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<p>Another site") }))
	defer otherSite.Close()

	browse(t, "internal/console/testdata/drain.js", n.Admin, otherSite.URL)
	if ada.Err() != nil || ada.View().Node != "first-2" {
		t.Errorf("the player is in %+v, with the error %v", ada.View(), ada.Err())
	}
	n.Stop()
}

func TestThePackedClientJoinsAGameFromNode(t *testing.T) {
	t.Parallel()
	npm, dir := proctest.Need(t, "npm"), t.TempDir()
	proctest.Need(t, filepath.Join(proctest.Root(t), "node_modules", ".bin", "tsc"))
	run(t, filepath.Join(proctest.Root(t), "client", "ts"), npm, "pack", "--pack-destination", dir)
	packed, _ := filepath.Glob(filepath.Join(dir, "*.tgz"))
	run(t, dir, append([]string{npm, "install", "--prefer-offline", "--no-audit", "--no-fund"}, packed...)...)

	messages, err := proto.Marshal(&descriptorpb.FileDescriptorSet{File: []*descriptorpb.FileDescriptorProto{protodesc.ToFileDescriptorProto(pb.File_frontier_proto)}})
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "messages.binpb"), messages, 0o600))
	check(t, os.WriteFile(filepath.Join(dir, "join.mjs"), []byte(read(t, "internal", "e2e", "testdata", "join.mjs")), 0o600))
	said := run(t, dir, "node", "join.mjs", proctest.Embedded(t).Nodes[0].URL, "messages.binpb")
	contains(t, said, "wilds/1 70n you cannot leave 71 gold: you have 70 frontier.Shot")
}

func TestPlayersAreServedOverTLSFromFiles(t *testing.T) {
	t.Parallel()
	borrowed := httptest.NewTLSServer(nil) // For its certificate, and a client that trusts it.
	defer borrowed.Close()
	key, err := x509.MarshalPKCS8PrivateKey(borrowed.TLS.Certificates[0].PrivateKey)
	check(t, err)
	file := filepath.Join(t.TempDir(), "both.pem")
	check(t, os.WriteFile(file, slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: borrowed.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	), 0o600))
	n := proctest.Embedded(t, "--tls-cert", file, "--tls-key", file).Nodes[0]

	player, err := client.Connect(t.Context(), client.Options{
		URLs: []string{strings.Replace(n.URL, "http:", "https:", 1)}, Guest: "ada", Transport: client.WebSocket, Network: webOnly{borrowed.Client().Transport},
	})
	check(t, err)
	player.Close()
	if status, _ := proctest.Get(n.URL); status == http.StatusOK {
		t.Error("the page is served without TLS too")
	}
}

type webOnly struct{ http.RoundTripper }

func (webOnly) DialUDP(context.Context, string) (io.ReadWriteCloser, error) {
	return nil, errors.ErrUnsupported
}
