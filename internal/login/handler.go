// Package login owns POST /v1/login, which finds out who a player is and answers with a ticket that
// any node accepts. It keeps nothing about a player.
package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-hclog"
	"golang.org/x/time/rate"

	"github.com/waystone-engine/waystone/internal/keys"
	"github.com/waystone-engine/waystone/internal/link"
	"github.com/waystone-engine/waystone/internal/ratelimit"
	"github.com/waystone-engine/waystone/internal/stats"
)

// Path is where a Handler is mounted. Give it every method: browsers send OPTIONS first.
const Path = "/v1/login"

// Config is what a Handler needs. Keys, Stats and Logger are required. The functions are optional,
// and are called from many goroutines at once.
type Config struct {
	Options Options
	Keys    *keys.Ring
	Stats   *stats.Node
	Logger  hclog.Logger

	// Addresses returns the UDP addresses that a client should try, in order.
	Addresses func() []string
	// Refuse returns why this node takes no login now, or "" if it does.
	Refuse func() string

	// Authenticate is the game's own way to turn a token into an account, in place of JWTs. The
	// player does not see its error.
	Authenticate func(ctx context.Context, token string) (account string, err error)
	// Admit is the game's last word on a character's id. A guest's account is "". The player sees
	// the text of its error, unless that wraps ErrUnavailable.
	Admit func(ctx context.Context, account, character string) error

	// Transport fetches Options.JWKSURL. If it is nil, http.DefaultTransport does.
	Transport http.RoundTripper
}

// Handler serves logins. Close it when it is no longer served.
type Handler struct {
	config     Config
	perAddress *ratelimit.Limiter
	perNode    *rate.Limiter
	hooks      hooks
	outages    rate.Sometimes // spaces out warnings about hooks
	verifier   *verifier      // nil unless JWTs are on
	provider   *provider      // nil unless their keys come from a URL
}

type request struct {
	Guest     *string `json:"guest"`
	Token     string  `json:"token"`
	Character string  `json:"character"`
}

type grant struct {
	Character string   `json:"character"`
	Ticket    []byte   `json:"ticket"`
	Secret    []byte   `json:"secret"`
	UDP       []string `json:"udp"`
	Protocol  int      `json:"protocol"`
}

// New checks the options and returns a handler. It does not wait for the identity provider.
func New(config Config) (*Handler, error) {
	o := config.Options
	if err := o.validate(); err != nil {
		return nil, err
	}
	nodeRate, addressRate := orDefault(o.Rate, defaultRate), orDefault(o.AddressRate, defaultAddressRate)
	h := &Handler{
		config:     config,
		perAddress: ratelimit.New(addressRate, int(math.Ceil(addressRate*addressBurstSeconds))),
		perNode:    rate.NewLimiter(rate.Limit(nodeRate), int(math.Ceil(nodeRate*burstSeconds))),
		hooks:      hooks{turns: make(chan struct{}, maxHookCalls), logger: config.Logger},
		outages:    rate.Sometimes{Interval: warningSpacing},
	}
	switch {
	case o.usesJWT() && config.Authenticate != nil:
		return nil, errors.New("this game checks tokens with its own function: remove --jwks-url and --jwt-secret-file")
	case o.JWTSecretFile != "":
		var err error
		if h.verifier, err = newSecretVerifier(o); err != nil {
			return nil, err
		}
	case o.JWKSURL != "":
		if !strings.HasPrefix(strings.ToLower(o.JWKSURL), "https:") {
			config.Logger.Warn("--jwks-url is not HTTPS, so whoever can alter that traffic can log in as anyone")
		}
		h.provider = startProvider(o.JWKSURL, config.Transport, config.Logger)
		h.verifier = &verifier{parser: newParser(o, publicAlgorithms), key: h.provider.key}
	}
	return h, nil
}

// Close stops fetching the identity provider's keys.
func (h *Handler) Close() {
	if h.provider != nil {
		h.provider.close()
	}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if refused := h.serve(w, r); refused != nil {
		h.config.Stats.LoginsRefused.WithLabelValues(refused.code).Inc()
		h.config.Logger.Debug("refused a login", "code", refused.code, "reason", refused.text)
		refused.write(w)
	}
}

// serve takes its steps from the cheapest to the dearest.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request) *refusal {
	if refused := h.checkOrigin(w, r); refused != nil {
		return refused
	}
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", "OPTIONS, POST")
		if r.Method != http.MethodOptions {
			return badMethod.because("a login is a POST")
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	if refused := h.checkLoad(r); refused != nil {
		return refused
	}
	req, refused := readRequest(w, r)
	if refused != nil {
		return refused
	}
	ticket, refused := h.identify(r.Context(), req)
	if refused != nil {
		return refused
	}
	if refused := h.admit(r.Context(), ticket); refused != nil {
		return refused
	}
	writeJSON(w, http.StatusOK, h.grant(ticket, r.Host))
	return nil
}

// checkOrigin refuses a strange page outright. Leaving that to the browser would let any site that a
// player visits run the game's hooks.
func (h *Handler) checkOrigin(w http.ResponseWriter, r *http.Request) *refusal {
	header, origin := w.Header(), r.Header.Get("Origin")
	header.Add("Vary", "Origin")
	if origin == "" {
		return nil
	}
	if !h.config.Options.allowsOrigin(origin, r.Host) {
		return badOrigin.because(fmt.Sprintf("pages from %q may not log in here: add it to the server's --origins", shorten(origin)))
	}
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "Retry-After")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", http.MethodPost)
		header.Set("Access-Control-Allow-Headers", "Content-Type")
		header.Set("Access-Control-Max-Age", preflightAge)
	}
	return nil
}

// checkLoad asks the address's bucket first, so that a flood from one does not drain the node's.
func (h *Handler) checkLoad(r *http.Request) *refusal {
	now := time.Now()
	if !h.perAddress.Allow(now, h.config.Options.ClientAddress(r)) {
		return rateLimited.because("too many logins have come from your address: try again shortly")
	}
	if !h.perNode.AllowN(now, 1) {
		return rateLimited.because("this node is getting too many logins: try again shortly")
	}
	if h.config.Refuse != nil {
		if reason := h.config.Refuse(); reason != "" {
			return nodeClosed.because(reason)
		}
	}
	return nil
}

func (h *Handler) grant(ticket keys.Ticket, requestHost string) grant {
	var addresses []string
	if h.config.Addresses != nil {
		addresses = h.config.Addresses()
	}
	ticket.Expires = time.Now().Add(ticketLife + nodeSkew)
	sealed, secret := h.config.Keys.Issue(ticket)
	return grant{
		Character: ticket.Character,
		Ticket:    sealed,
		Secret:    secret[:],
		UDP:       dialable(addresses, requestHost),
		Protocol:  link.ProtocolVersion,
	}
}

// readRequest ignores the content type, which curl gets wrong by default, and fields that it does
// not know, which a newer client may send.
func readRequest(w http.ResponseWriter, r *http.Request) (request, *refusal) {
	var req request
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return req, tooLarge.because(fmt.Sprintf("the request is over %d bytes: send a smaller token", maxBody))
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\uFEFF")), &req)
	}
	req.Token = strings.TrimSpace(req.Token)
	asGuest := req.Guest != nil && req.Token == "" && req.Character == ""
	withToken := req.Guest == nil && req.Token != ""
	if err != nil || !asGuest && !withToken {
		return req, badRequest.because(`the request is not a login: send {"guest":"NAME"} or {"token":"TOKEN","character":"NAME"}`)
	}
	return req, nil
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // It fails only if the client has gone.
}
