package login

import (
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/prometheus/client_golang/prometheus/testutil"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/stats"
)

const ada = `{"guest":"ada"}`

// node is a handler with its log. Requests are made by calling it, with no socket.
type node struct {
	*Handler
	log *strings.Builder
}

type answer struct {
	grant
	Error, Code string
	status      int
	header      http.Header
}

func start(t testing.TB, config Config) node {
	t.Helper()
	n := node{log: &strings.Builder{}}
	var err error
	if config.Keys, err = keys.Parse([]byte(keys.Generate())); err != nil {
		t.Fatal(err)
	}
	config.Stats = stats.NewNode()
	config.Logger = hclog.New(&hclog.LoggerOptions{Output: n.log, Level: hclog.Trace})
	if n.Handler, err = New(config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.Close)
	return n
}

func optionsFrom(args ...string) (Options, error) {
	var o Options
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	o.Register(flags)
	err := flags.Parse(args)
	return o, err
}

func mustOptions(t *testing.T, args ...string) Options {
	t.Helper()
	o, err := optionsFrom(args...)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func (n node) post(body string, changes ...func(*http.Request)) answer {
	r := httptest.NewRequest(http.MethodPost, "http://game.test:7780"+Path, strings.NewReader(body))
	for _, change := range changes {
		change(r)
	}
	w := httptest.NewRecorder()
	n.ServeHTTP(w, r)
	a := answer{status: w.Code, header: w.Header()}
	_ = json.Unmarshal(w.Body.Bytes(), &a) // A preflight has no body.
	return a
}

func (n node) withToken(token, character string) answer {
	body, _ := json.Marshal(request{Token: token, Character: character})
	return n.post(string(body))
}

func from(address string) func(*http.Request) {
	return func(r *http.Request) { r.RemoteAddr = address }
}

func (a answer) expect(t *testing.T, status int, code string) answer {
	t.Helper()
	mustWait := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	if a.status != status || a.Code != code || (a.Ticket != nil) != (status == http.StatusOK) || (a.header.Get("Retry-After") != "") != mustWait {
		t.Errorf("got %d %q (%s) with %v, want %d %q", a.status, a.Code, a.Error, a.header, status, code)
	}
	return a
}

func TestGuestGetsAShortLivedTicketAndItsSecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Config{
			Options:   Options{Guests: true},
			Addresses: func() []string { return []string{"0.0.0.0:1", "[::]:1", ":2", "[2001:db8::1]:3"} },
		})
		a := n.post("\uFEFF"+`{"guest":"Zoe\u0308","later":1}`).expect(t, 200, "")
		udp := []string{"game.test:1", "game.test:2", "[2001:db8::1]:3"}
		if a.Character != "Zoë" || !slices.Equal(a.UDP, udp) || a.Protocol != link.ProtocolVersion || a.header.Get("Cache-Control") != "no-store" {
			t.Errorf("got %+v", a)
		}
		ticket, err := n.config.Keys.Open(a.Ticket, time.Now().Add(ticketLife+nodeSkew))
		if err != nil || ticket.Character != "Zoë" || ticket.Account != "" || ticket.Login != 0 || !slices.Equal(ticket.Secret[:], a.Secret) {
			t.Errorf("on a node whose clock is ahead: %+v, %v", ticket, err)
		}
		if _, err := n.config.Keys.Open(a.Ticket, time.Now().Add(41*time.Second)); err == nil {
			t.Error("the ticket outlived its time")
		}
	})
}

func TestNobodyGetsInUnlessAskedFor(t *testing.T) {
	n := start(t, Config{Options: mustOptions(t)})
	n.post(ada).expect(t, 403, "guests_disabled")
	n.withToken("t", "ada").expect(t, 403, "tokens_disabled")
	if got := testutil.ToFloat64(n.config.Stats.LoginsRefused.WithLabelValues("guests_disabled")); got != 1 {
		t.Errorf("counted %v refusals", got)
	}
}

func TestBadRequestsAreRefused(t *testing.T) {
	n := start(t, Config{Options: Options{Guests: true}})
	for _, body := range []string{"", "null", "{}", "[]", "guest=ada", `{"guest":7}`, ada + ada, `{"guest":"a","token":"t"}`, `{"guest":"a","character":"b"}`, `{"character":"b"}`} {
		n.post(body).expect(t, 400, "bad_request")
	}
	n.post(`{"guest":""}`).expect(t, 400, "bad_name")
	n.post(ada, func(r *http.Request) { r.Method = http.MethodGet }).expect(t, 405, "bad_method")
	n.post(ada+strings.Repeat(" ", maxBody-len(ada))).expect(t, 200, "")

	huge := strings.NewReader(strings.Repeat(" ", 100*maxBody))
	n.post("", func(r *http.Request) { r.Body = io.NopCloser(huge) }).expect(t, 413, "too_large")
	if read := huge.Size() - int64(huge.Len()); read > maxBody+1 {
		t.Errorf("read %d bytes of it", read)
	}
}

func TestDrainingNodeSaysWhyItRefuses(t *testing.T) {
	reason := "this node is draining"
	n := start(t, Config{Options: Options{Guests: true}, Refuse: func() string { return reason }})
	if a := n.post(ada).expect(t, 503, "node_unavailable"); a.Error != reason {
		t.Errorf("the reason is %q", a.Error)
	}
	reason = ""
	n.post(ada).expect(t, 200, "")
}

func TestRefusingNodeEndsTheConnectionSoThatABalancerChoosesAgain(t *testing.T) {
	n := start(t, Config{Options: Options{Guests: true}, Refuse: func() string { return "this node is draining" }})
	if a := n.post(ada).expect(t, 503, "node_unavailable"); a.header.Get("Connection") != "close" {
		t.Errorf("a browser would try again on the same connection: %v", a.header)
	}
}

func TestCrowdBehindOneAddressGetsInButAFloodStarvesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Config{Options: Options{Guests: true}})
		admitted := 0
		for range defaultRate*burstSeconds + 1 {
			if n.post(ada).status == http.StatusOK {
				admitted++
			}
		}
		if admitted != 2000 {
			t.Errorf("%d logins at once were admitted", admitted)
		}
		n.post("not even read").expect(t, 429, "rate_limited")
		n.post(ada, from("198.51.100.1:1")).expect(t, 200, "")
		time.Sleep(time.Second)
		n.post(ada).expect(t, 200, "")
	})
}

func TestManyAddressesShareTheNodesRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := start(t, Config{Options: mustOptions(t, "--guests", "--login-rate=2")})
		for i := range 2 * burstSeconds {
			n.post(ada, from(fmt.Sprintf("[2001:db8:%d::1]:1", i))).expect(t, 200, "")
		}
		n.post(ada).expect(t, 429, "rate_limited")
	})
}

func TestForwardedAddressIsBelievedOnlyFromTrustedProxies(t *testing.T) {
	o := mustOptions(t, "--trusted-proxies", "192.0.2.0/24, 2001:db8::1")
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"198.51.100.1:9", []string{"203.0.113.1"}, "198.51.100.1"},
		{"192.0.2.1:9", nil, "192.0.2.1"},
		{"192.0.2.1:9", []string{"203.0.113.66, 203.0.113.1"}, "203.0.113.1"},
		{"[::ffff:192.0.2.1]:9", []string{"203.0.113.66", "203.0.113.1:5 ,192.0.2.2"}, "203.0.113.1"},
		{"[2001:db8::1]:9", []string{"[2001:db8:1::2]"}, "2001:db8:1::2"},
		{"192.0.2.1:9", []string{"203.0.113.66, unknown"}, "192.0.2.1"},
		{"192.0.2.1:9", []string{"203.0.113.66" + strings.Repeat(",192.0.2.2", maxProxyHops)}, "192.0.2.2"},
	} {
		r := &http.Request{RemoteAddr: c.peer, Header: http.Header{"X-Forwarded-For": c.forwarded}}
		if got := o.ClientAddress(r).String(); got != c.want {
			t.Errorf("from %s for %q: got %s, want %s", c.peer, c.forwarded, got, c.want)
		}
	}
}

func TestOnlyListedPagesMayLogIn(t *testing.T) {
	n := start(t, Config{Options: mustOptions(t, "--guests", "--origins", "https://Play.test/,*.cdn.test,[::1]:5173")})
	for origin, allowed := range map[string]bool{
		"http://game.test:7780": true, "https://play.test": true, "http://a.cdn.test": true, "http://[::1]:5173": true,
		"http://game.test": false, "http://play.test": false, "https://play.test.other.test": false, "null": false, "%": false,
	} {
		page := func(r *http.Request) { r.Header.Set("Origin", origin) }
		preflight := n.post("", page, func(r *http.Request) { r.Method = http.MethodOptions })
		login := n.post(ada, page)
		if allowed {
			preflight.expect(t, 204, "")
			login.expect(t, 200, "")
		} else {
			preflight.expect(t, 403, "bad_origin")
			login.expect(t, 403, "bad_origin")
		}
		if (login.header.Get("Access-Control-Allow-Origin") == origin) != allowed || (preflight.header.Get("Access-Control-Allow-Headers") != "") != allowed {
			t.Errorf("%s: got %v, then %v", origin, preflight.header, login.header)
		}
	}
}

func TestUnsafeOrSenselessOptionsStopTheNode(t *testing.T) {
	const claims = " --jwt-issuer=i --jwt-audience=a"
	for line, want := range map[string]string{
		"--jwks-url=https://id.test --jwt-issuer=i":               "set both",
		"--jwt-secret-file=f --jwt-audience=a":                    "set both",
		"--jwks-url=https://id.test --jwt-secret-file=f" + claims: "choose one",
		"--jwks-url=id.test/keys" + claims:                        "not a web address",
		claims:                                                    "need keys",
		"--login-rate=-1":                                         "--login-rate is -1",
		fmt.Sprint("--login-rate-per-address=", math.NaN()):       "--login-rate-per-address is NaN",
		"--origins=https://play.test/game":                        "not an origin",
		"--trusted-proxies=proxy.test":                            "not an address",
	} {
		o, err := optionsFrom(strings.Fields(line)...)
		if err == nil {
			err = o.validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(ada, "203.0.113.1, [::1]:5", "https://play.test")
	f.Add(`{"token":"e30.e30.","character":"a b"}`, ",", "")
	o, _ := optionsFrom("--guests", "--login-rate=1e6", "--login-rate-per-address=1e6", "--origins=*.test", "--trusted-proxies=192.0.2.0/24",
		"--jwt-issuer=i", "--jwt-audience=a", "--jwt-secret-file", secretFile(f, secret))
	n := start(f, Config{Options: o})
	f.Fuzz(func(t *testing.T, body, forwarded, origin string) {
		n.log.Reset()
		a := n.post(body, func(r *http.Request) { r.Header = http.Header{"X-Forwarded-For": {forwarded}, "Origin": {origin}} })
		if a.status >= 500 || (a.status == 200) == (a.Error != "") || strings.ContainsAny(a.Character, ":/") || strings.Count(n.log.String(), "\n") > 1 {
			t.Errorf("got %+v, and logged %s", a, n.log)
		}
	})
}
