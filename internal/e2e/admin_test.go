//go:build unix

package e2e

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/examples/frontier/pb"
	"github.com/waystone-engine/waystone/internal/admin"
	"github.com/waystone-engine/waystone/internal/audit"
	"github.com/waystone-engine/waystone/internal/proctest"
	"github.com/waystone-engine/waystone/internal/stats"
)

type operator struct {
	*testing.T
	cluster *proctest.Cluster
}

func (o operator) does(args ...string) string {
	o.Helper()
	output, err := o.cluster.Tool(args...)
	if err != nil {
		o.Fatalf("%v: %v\n%s", args, err, output)
	}
	return output
}

func (o operator) fails(args ...string) string {
	o.Helper()
	output, err := o.cluster.Tool(args...)
	if err == nil || strings.Count(output, "\n") != 1 {
		o.Errorf("%q should fail in one line, and gave %v:\n%s", args, err, output)
	}
	return output
}

func TestAnOperatorListsMovesAndDrains(t *testing.T) {
	t.Parallel()
	c := onSQLite(t, 1)
	o, ada := operator{t, c}, join(t, "ada", c.URLs()...)
	c.AddNode()

	contains(t, o.does("nodes"), "NODE", "node-1", "node-2", "ready")
	contains(t, o.does("move", "wilds/1", "node-2"), "Shard wilds/1 has moved from node node-1 to node node-2.")
	until(t, "the player sees the move", func() bool { return ada.View().Node == "node-2" })
	var list admin.ShardList
	check(t, json.Unmarshal([]byte(o.does("shards", "--json")), &list))
	if len(list.Shards) != 1 || list.Shards[0].Node != "node-2" || list.Shards[0].Players != 1 {
		t.Errorf("the shards are %+v", list)
	}
	contains(t, o.does("locate", "ada", "--json"), `"shard":"wilds/1"`, `"shard_node":"node-2"`, `"connection_node":"node-1"`)
	until(t, "top shows everything", func() bool {
		return strings.Contains(o.does("top", "--once"), "nodes 2   shards 1   players 1   workers 1")
	})

	contains(t, o.fails("move", "wilds/7", "node-1"), "is not running")
	contains(t, o.fails("move", "wilds/1", "node-9"), "no such node")
	contains(t, o.fails("drain", "node-9"), `has no node "node-9"`)
	contains(t, o.fails("drain", "*"), `"*"`)
	contains(t, o.fails("log-level", "loud"), "there is no log level")
	contains(t, o.does("log-level", "debug", "node-2"), "debug")
	contains(t, o.does("log-level", "--json"), `{"node":"node-1","level":"info"}`, `{"node":"node-2","level":"debug"}`)

	contains(t, o.does("drain", "node-1"), "Node node-1 has stopped, with everything saved.")
	check(t, c.Nodes[0].Wait())
	until(t, "the player has resumed", func() bool { return ada.Stats().Node == "node-2" })
	check(t, ada.Err())
	if said := strings.Count(c.Nodes[0].Log(), "draining"); said != 1 {
		t.Errorf("the node logged %d times that it is draining", said)
	}
}

func TestAnOperatorInspectsKicksAndDeletesACharacterOfAnyName(t *testing.T) {
	t.Parallel()
	const name = "Zoë O'Neil.二世"
	c := proctest.Embedded(t)
	o, player := operator{t, c}, join(t, name, c.URLs()...)
	contains(t, o.does("inspect", name), name, "wilds/1", `"gold": "100"`)
	for _, stranger := range []string{"*", ">", "a\nb", "' OR 1=1 --", "\x1b[2J"} {
		if said := o.fails("inspect", stranger); strings.Contains(said, "\x1b") {
			t.Errorf("an escape code reached the terminal: %q", said)
		}
	}

	contains(t, o.does("kick", name, "--reason", "take a break"), "was kicked")
	<-player.Done()
	if closed, ok := errors.AsType[*client.CloseError](player.Err()); !ok || closed.Code != client.ClosedKicked || closed.Reason != "take a break" {
		t.Errorf("the player was told %v", player.Err())
	}

	contains(t, o.fails("delete", name), "add --yes")
	contains(t, o.does("delete", name, "--yes"), "is deleted")
	contains(t, o.fails("inspect", name), "was deleted")
	_, err := client.Connect(t.Context(), client.Options{URLs: c.URLs(), Guest: name})
	contains(t, fmt.Sprint(err), "the character was deleted")
}

func TestABackendsPostTakesEffectOncePerKeyOrIsParked(t *testing.T) {
	t.Parallel()
	c := proctest.Embedded(t)
	o, ada := operator{t, c}, join(t, "ada", c.URLs()...)
	gold := func(player *client.Client, want int64) func() bool {
		return func() bool { var sheet pb.Sheet; return player.Sheet(&sheet) == nil && sheet.GetGold() == want }
	}
	request := func(body string) string {
		reply, err := c.Conn.Request("waystone.post", []byte(body), proctest.Patience)
		check(t, err)
		return string(reply.Data)
	}

	const order = `{"key":"order-1","to":"character/ada","type":"frontier.Payment","message":{"gold":500}}`
	contains(t, request(order), `"key":"order-1"`)
	until(t, "ada has the gold", gold(ada, 600))
	contains(t, request(order), `"duplicate":true`)
	for body, cause := range map[string]string{
		`{"to":"character/ada","type":"frontier.Payment"}`:                              "the key",
		`{"key":"k","to":"bank/ada","type":"frontier.Payment"}`:                         "no kind of actor",
		`{"key":"k","to":"character/ada","type":"frontier.Move"}`:                       "no OnPost handler",
		`{"key":"k","to":"character/ada","type":"frontier.Payment","message":{"au":1}}`: "not the JSON of a frontier.Payment",
		`{"key":"k","too":"character/ada"}`:                                             "unknown field",
		`{"key":"` + strings.Repeat("k", 600<<10) + `"}`:                                "the limit is",
	} {
		contains(t, request(body), `"code":400`, cause)
	}

	o.does("post", "character/zed", "frontier.Payment", `{"gold":7}`, "--idempotency-key", "order-2")
	until(t, "the post is parked", func() bool { return len(c.Events(stats.PostParked)) == 1 })
	contains(t, o.does("parked"), "backend/order-2", "character/zed", "there is no such character")
	zed := join(t, "zed", c.URLs()...)
	o.does("retry", "backend/order-2", "1")
	until(t, "zed has the gold", gold(zed, 107))
	contains(t, o.fails("retry", "backend/order-2", "1"), "is not parked")

	c.StopNodes()
	check(t, audit.Gold(proctest.Contents(t, c.Store), 507))
}

func TestAnotherSiteCannotPressTheConsolesButtons(t *testing.T) {
	t.Parallel()
	n := proctest.Embedded(t).Nodes[0]
	press := func(host string, headers ...string) int {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.Admin+"/api/stop-bots", strings.NewReader("{}"))
		check(t, err)
		request.Host = cmp.Or(host, request.Host)
		request.Header.Set("Content-Type", "application/json")
		for pair := range slices.Chunk(headers, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		response, err := http.DefaultClient.Do(request)
		check(t, err)
		defer response.Body.Close()
		return response.StatusCode
	}
	if status := press("", "Origin", n.Admin, "Sec-Fetch-Site", "same-origin"); status != http.StatusNoContent {
		t.Errorf("the console's own page gets %d", status)
	}
	for trick, status := range map[string]int{
		"another origin":   press("", "Origin", "https://other.example"),
		"another port":     press("", "Sec-Fetch-Site", "same-site"),
		"a form":           press("", "Content-Type", "text/plain"),
		"a name of theirs": press("other.example", "Origin", "http://other.example", "Sec-Fetch-Site", "same-origin"),
	} {
		if status < http.StatusBadRequest {
			t.Errorf("%s gets %d", trick, status)
		}
	}
}
