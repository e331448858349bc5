package client

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"

	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/transport/dial"
)

// grant is a node's answer to a login.
type grant struct {
	Ticket   []byte   `json:"ticket"`
	Secret   []byte   `json:"secret"`
	UDP      []string `json:"udp"`
	Protocol int      `json:"protocol"`
}

// logins asks nodes for tickets, and keeps away from each for as long as it has asked.
type logins struct {
	options *Options
	resting map[string]rest // by URL
}

type rest struct {
	until   time.Time
	refusal error
}

// ask logs in at one URL. That changes nothing on the server until the ticket is used.
func (l *logins) ask(ctx context.Context, base string) (*grant, error) {
	if rest := l.resting[base]; time.Now().Before(rest.until) {
		return nil, rest.refusal
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	response, err := l.post(ctx, base)
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, maxLoginAnswer))
	}
	if err != nil {
		return nil, fmt.Errorf("%w at %s: %w", ErrUnreachable, base, err)
	}
	granted, err := parseLogin(base, response.StatusCode, body)
	if err != nil {
		l.resting[base] = rest{time.Now().Add(retryAfter(response.Header.Get("Retry-After"), time.Now())), err}
	}
	return granted, err
}

func (l *logins) post(ctx context.Context, base string) (*http.Response, error) {
	body, err := json.Marshal(struct {
		Guest     string `json:"guest,omitempty"`
		Token     string `json:"token,omitempty"`
		Character string `json:"character,omitempty"`
	}{l.options.Guest, l.options.Token, l.options.Character})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, base+"/v1/login", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // A kept connection would tie the next login to this node, behind a balancer.

	// No redirect is followed, because it would take the token to a host that the game did not name.
	return l.options.Network.RoundTrip(request)
}

func parseLogin(base string, status int, body []byte) (*grant, error) {
	var answer struct {
		grant
		Error string `json:"error"`
		Code  string `json:"code"`
	}
	err := json.Unmarshal(body, &answer)
	switch {
	case err == nil && status != http.StatusOK && answer.Error != "":
		return nil, &LoginError{URL: base, Status: status, Code: answer.Code, Reason: answer.Error}
	case err != nil || status != http.StatusOK || len(answer.Ticket) == 0 || len(answer.Secret) != secretSize:
		return nil, &LoginError{URL: base, Status: status, Reason: "the answer is not a node's: use the address of its --http flag"}
	case answer.Protocol != link.ProtocolVersion:
		return nil, &dial.VersionError{Server: answer.Protocol}
	}
	answer.UDP = answer.UDP[:min(len(answer.UDP), maxFallbacks)]
	for i, address := range answer.UDP {
		answer.UDP[i] = reachable(address, base)
	}
	return &answer.grant, nil
}

// temporary reports whether the same login can succeed later.
func (e *LoginError) temporary() bool {
	return e.Status == http.StatusTooManyRequests || e.Status >= http.StatusInternalServerError
}

// retryAfter reads the header in either of its forms. It is 0 if there is none.
func retryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return min(time.Duration(seconds)*time.Second, maxRetryAfter)
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(0, min(when.Sub(now), maxRetryAfter))
	}
	return 0
}

// reachable gives the host of a URL to an address that has none, as a node advertises when it
// listens on every interface.
func reachable(address, base string) string {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return address
	}
	if ip, err := netip.ParseAddr(host); host != "" && (err != nil || !ip.IsUnspecified()) {
		return address
	}
	u, err := url.Parse(base)
	if err != nil {
		return address
	}
	return net.JoinHostPort(u.Hostname(), port)
}

// reachableURL is reachable for a node's base URL.
func reachableURL(address, base string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	u.Host = reachable(u.Host, base)
	return u.String()
}
