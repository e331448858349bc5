//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/waystone-engine/waystone/internal/pgtest"
	"github.com/waystone-engine/waystone/internal/proctest"
	"github.com/waystone-engine/waystone/internal/stats"
)

// propagation is how long after SIGTERM kube-proxy may go on sending a Pod new flows.
const propagation = 2 * time.Second

func TestTheManifestsScaleAndRollWithNobodyDropped(t *testing.T) {
	t.Parallel()
	k, service, database := render(t, "deploy/testdata/playtest"), newBalancer(t), pgtest.New(t).Database(t)
	k.addresses = []string{
		"udp.example.com:7777", service.socket.LocalAddr().String(), "https://play.example.com", service.web.URL,
		k.data("Secret", "postgres")["url"], database,
	}
	var servers []map[string]string
	for i := range 3 {
		ports := k.ports("StatefulSet/nats")
		servers = append(servers, ports)
		k.addresses = append(k.addresses, fmt.Sprintf("nats-%d.nats:4222", i), ports["client"], fmt.Sprintf("nats-%d.nats:6222", i), ports["cluster"])
	}
	var all []*pod
	for i, ports := range servers {
		all = append(all, k.launch("StatefulSet/nats", fmt.Sprint("nats-", i), ports))
	}
	for _, p := range all {
		p.awaitProbes()
	}
	start := func(name string) *pod {
		p := k.launch("Deployment/"+name, fmt.Sprint(name, "-", len(all)), k.ports("Deployment/"+name)).awaitProbes()
		if all = append(all, p); name == "shard" {
			service.add(p)
		}
		return p
	}
	authority := filepath.Join(t.TempDir(), "ca.crt")
	check(t, os.WriteFile(authority, []byte(k.data("Secret", "nats-tls")["ca.crt"]), 0o600))
	as := func(user string) string {
		return "tls://" + user + ":" + k.data("Secret", "nats-"+user)["password"] + "@" + servers[0]["client"]
	}
	watcher := proctest.Watch(t, as("monitor"), nats.RootCAs(authority))

	start("persist-worker")
	nodes := []*pod{start("shard"), start("shard")}
	players := gather(t, watcher, []string{service.web.URL}, 12, 6, 6)
	nodes = append(nodes, start("shard"), start("shard"))
	for i, old := range nodes {
		nodes[i] = start("shard")
		time.AfterFunc(propagation, func() { service.withdraw(old) })
		grace := time.AfterFunc(time.Duration(old.spec.TerminationGracePeriodSeconds)*time.Second, func() { old.Signal(os.Kill) })
		old.Stop()
		grace.Stop()
	}
	players.awaitPlay(t, watcher)

	tool := func(user string, args ...string) string {
		return run(t, "", append([]string{proctest.Program(t, "waystone"), "--nats", as(user), "--nats-ca", authority}, args...)...)
	}
	contains(t, tool("operator", "nodes"), nodes[0].Name, nodes[3].Name)
	contains(t, tool("operator", "move", "wilds/1", nodes[0].Name), "wilds/1")
	contains(t, tool("backend", "post", "character/trade-0", "frontier.Payment", `{"gold":5}`, "--idempotency-key", "order"), "saved")
	if report := players.dismiss(t); report.CommandsUnknown > 0 || report.Resumes < 24 || len(watcher.Events(stats.NodeLost)) > 0 {
		t.Errorf("the roll was not a planned one: %+v, and lost nodes %v", report, watcher.Events(stats.NodeLost))
	}
	for _, p := range nodes {
		p.Signal(syscall.SIGTERM)
	}
	for _, p := range nodes {
		check(t, p.Wait())
	}
	players.audit(t, database, 5)
	for _, p := range all {
		if log := p.Log(); strings.Contains(log, "Violation") || strings.Contains(log, k.data("Secret", "nats-node")["password"]) {
			t.Errorf("%s lacks a permission, or has logged a password", p.Name)
		}
	}
	checkForbidden(t, as, authority)
}

// checkForbidden tries what each user of NATS must not be able to do.
func checkForbidden(t *testing.T, as func(user string) string, authority string) {
	for _, try := range []struct{ user, verb, subject string }{
		{"monitor", "publish", "waystone.admin.drain.shard-1"},
		{"monitor", "publish", "waystone.event.panic"},
		{"monitor", "subscribe", "waystone.persist.request"},
		{"monitor", "subscribe", "_INBOX.>"},
		{"worker", "publish", "$KV.waystone_owners.key"},
		{"worker", "publish", "waystone.node.shard-1"},
		{"worker", "subscribe", "waystone.node.*"},
		{"node", "publish", "$JS.API.STREAM.DELETE.KV_waystone_owners"},
		{"node", "subscribe", "waystone.persist.request"},
		{"operator", "publish", "waystone.post"},
		{"backend", "publish", "waystone.admin.kick"},
	} {
		conn, err := nats.Connect(as(try.user), nats.RootCAs(authority), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
		check(t, err)
		if try.verb == "publish" {
			err = conn.Publish(try.subject, nil)
		} else {
			_, err = conn.SubscribeSync(try.subject)
		}
		if check(t, errors.Join(err, conn.Flush())); !errors.Is(conn.LastError(), nats.ErrPermissionViolation) {
			t.Errorf("the %s may %s %s", try.user, try.verb, try.subject)
		}
		conn.Close()
	}
	if _, err := nats.Connect(strings.Replace(as("node"), "@", "x@", 1), nats.RootCAs(authority)); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a wrong password gives %v", err)
	}
}
