package client_test

import (
	"context"
	"errors"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/client/testdata/scripted"
	"github.com/waystone-engine/waystone/internal/transport/simnet"
	"github.com/waystone-engine/waystone/messages"
)

func TestConnectReturnsWithTheSpawnAndASnapshot(t *testing.T) {
	onStage(t, 1, func(s stage) {
		var spawn client.Spawn
		c := s.connect(client.Options{OnSpawn: func(got client.Spawn) { spawn = got }})

		var gold wrapperspb.Int64Value
		var look wrapperspb.StringValue
		equal(s, "the spawn's client", spawn.Client, c)
		equal(s, "sheet error", spawn.Sheet(&gold), nil)
		equal(s, "gold", gold.GetValue(), 100)
		equalLists(s, "waypoints", spawn.Waypoints["wilds"], 0, 63)
		equal(s, "character", c.Character(), "ada")
		equal(s, "view", c.View(), client.View{Shard: "wilds/1", Scene: "wilds", Node: "node-1", Entity: 1, TickRate: 30})
		equal(s, "has a look", c.Latest().Self().Look(&look), true)
		equal(s, "look", look.GetValue(), "ada")
		equal(s, "has a look of another type", c.Self().Look(&gold), false)
	})
}

func TestLoginFallsBackOnTheNextURL(t *testing.T) {
	for name, spoil := range map[string]func(stage, *scripted.Node){
		"dead":       func(_ stage, n *scripted.Node) { n.Kill() },
		"not a node": func(s stage, n *scripted.Node) { s.Do(func() { n.Login = http.NotFound }) },
		"draining":   func(s stage, n *scripted.Node) { s.Do(func() { n.Refusal = draining }) },
		"isolated":   func(s stage, n *scripted.Node) { s.Do(func() { n.Farewell = draining }) },
		"stuck":      func(s stage, n *scripted.Node) { s.Do(func() { n.Mute = true }) },
		"firewalled": func(s stage, n *scripted.Node) {
			s.Net.Tap(func(d simnet.Datagram) bool { return d.To.String() != n.UDP })
		},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, 2, func(s stage) {
				spoil(s, s.Nodes[0])
				equal(s, "node", s.connect(client.Options{}).Stats().Node, "node-2")
			})
		})
	}
}

func TestLoginWaitsAsLongAsRetryAfterSays(t *testing.T) {
	onStage(t, 1, func(s stage) {
		node, start := s.Nodes[0], time.Now()
		var asked []time.Duration
		node.Login = func(w http.ResponseWriter, r *http.Request) {
			if asked = append(asked, time.Since(start)); len(asked) > 1 {
				node.Grant(w, r, node.UDP)
				return
			}
			w.Header().Set("Retry-After", "7")
			http.Error(w, `{"error":"slow down","code":"rate_limited"}`, http.StatusTooManyRequests)
		}
		s.connect(client.Options{})
		if len(asked) != 2 || asked[1] < 7*time.Second || asked[1] > 8*time.Second {
			s.Errorf("asked at %v, want at 0 and just after 7 s", asked)
		}
	})
}

func TestRefusedLoginFailsAtOnceWithTheNodesReason(t *testing.T) {
	onStage(t, 2, func(s stage) {
		s.Nodes[0].Login = func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `{"error":"guests are off","code":"guests_disabled"}`, http.StatusForbidden)
		}
		_, err := s.try(client.Options{})
		equal(s, "error", *as[*client.LoginError](s, err),
			client.LoginError{URL: s.Nodes[0].URL, Status: http.StatusForbidden, Code: "guests_disabled", Reason: "guests are off"})
	})
}

func TestLoginThatTheGameRefusesSaysWhy(t *testing.T) {
	onStage(t, 2, func(s stage) {
		s.Do(func() {
			s.Nodes[0].Farewell = &messages.Closed{Code: messages.CloseCode_CLOSE_CODE_REFUSED, Reason: "banned"}
		})
		_, err := s.try(client.Options{})
		equal(s, "error", *as[*client.CloseError](s, err), client.CloseError{Code: client.ClosedRefused, Reason: "banned"})
	})
}

func TestUnreachableServerFailsAtOnce(t *testing.T) {
	onStage(t, 0, func(s stage) {
		start := time.Now()
		_, err := s.try(client.Options{URLs: []string{"http://10.0.0.9:7780"}})
		if !errors.Is(err, client.ErrUnreachable) || !strings.Contains(err.Error(), "10.0.0.9") || time.Since(start) > 0 {
			s.Errorf("got %v after %s", err, time.Since(start))
		}
	})
}

func TestDrainingNodeIsTriedUntilTheContextEnds(t *testing.T) {
	onStage(t, 1, func(s stage) {
		s.Do(func() { s.Nodes[0].Refusal = draining })
		_, err := s.try(client.Options{})
		if !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), draining.GetReason()) {
			s.Errorf("got %v, want the deadline and the node's reason", err)
		}

		time.AfterFunc(10*time.Second, func() { s.Do(func() { s.Nodes[0].Refusal = nil }) })
		s.connect(client.Options{})
	})
}

func TestUnspecifiedHostMeansThatOfTheURL(t *testing.T) {
	for _, address := range []string{"0.0.0.0:7777", "[::]:7777", ":7777"} {
		onStage(t, 1, func(s stage) {
			node := s.Nodes[0]
			node.Login = func(w http.ResponseWriter, r *http.Request) { node.Grant(w, r, address) }
			equal(s, "node", s.connect(client.Options{}).Stats().Node, "node-1")
		})
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	urls := []string{"http://10.0.0.1:7780"}
	for want, options := range map[string]client.Options{
		"no URL":              {URLs: []string{}},
		"not a node's URL":    {URLs: []string{"10.0.0.1:7780"}},
		"ada:xxxxx@":          {URLs: []string{"http://ada:hunter2@10.0.0.1:7780"}},
		"one of":              {URLs: urls, Token: "token"},
		"loss of NaN":         {URLs: urls, Loss: math.NaN()},
		"loss of 20":          {URLs: urls, Loss: 20},
		"latency of -1s":      {URLs: urls, Latency: -time.Second},
		"interpolation delay": {URLs: urls, InterpolationDelay: time.Hour},
		"transport 7":         {URLs: urls, Transport: 7},
	} {
		onStage(t, 1, func(s stage) {
			if _, err := s.try(options); err == nil || !strings.Contains(err.Error(), want) {
				s.Errorf("got %v, want an error with %q", err, want)
			}
		})
	}
}

func TestWebSocketPlaysAndResumes(t *testing.T) {
	s := stage{t, scripted.Start(2)}
	defer s.Close()
	for _, n := range s.Nodes {
		web := httptest.NewServer(n)
		defer web.Close()
		s.Do(func() { n.URL = web.URL })
	}
	views := make(chan client.View, 4)
	c, err := client.Connect(t.Context(), client.Options{
		URLs: s.URLs()[:1], Guest: "ada", Transport: client.WebSocket, OnView: func(v client.View) { views <- v },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	equal(s, "first node", (<-views).Node, "node-1")

	s.Nodes[0].Kill()
	equal(s, "outcome", s.outcome(c.Command(wrapperspb.Bool(true))), nil)
	equal(s, "second node", (<-views).Node, "node-2")
}
