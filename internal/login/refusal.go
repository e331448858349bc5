package login

import (
	"errors"
	"net/http"
	"strings"
)

// ErrUnavailable is what a hook wraps when it cannot decide just now, as when its database is down.
// The player is asked to try again, instead of being turned away.
var ErrUnavailable = errors.New("logins are unavailable just now: try again shortly")

// cause is a kind of refusal. Its code goes to the client and labels the count of refusals.
type cause struct {
	status int
	code   string
}

var (
	badRequest    = cause{http.StatusBadRequest, "bad_request"}
	badName       = cause{http.StatusBadRequest, "bad_name"}
	badToken      = cause{http.StatusUnauthorized, "bad_token"}
	expiredToken  = cause{http.StatusUnauthorized, "expired_token"}
	badAccount    = cause{http.StatusForbidden, "bad_account"}
	badOrigin     = cause{http.StatusForbidden, "bad_origin"}
	guestsOff     = cause{http.StatusForbidden, "guests_disabled"}
	tokensOff     = cause{http.StatusForbidden, "tokens_disabled"}
	refusedByGame = cause{http.StatusForbidden, "refused"}
	badMethod     = cause{http.StatusMethodNotAllowed, "bad_method"}
	tooLarge      = cause{http.StatusRequestEntityTooLarge, "too_large"}
	rateLimited   = cause{http.StatusTooManyRequests, "rate_limited"}
	hookPanicked  = cause{http.StatusInternalServerError, "internal"}
	nodeClosed    = cause{http.StatusServiceUnavailable, "node_unavailable"}
	undecided     = cause{http.StatusServiceUnavailable, "auth_unavailable"}
)

// refusal is the answer to a login that failed. Its text is for the player, and holds no secret.
type refusal struct {
	cause
	text string
}

func (c cause) because(text string) *refusal {
	return &refusal{cause: c, text: text}
}

func (r *refusal) write(w http.ResponseWriter) {
	switch r.status {
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", retryAfter)
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	if r.cause == nodeClosed {
		// Behind a balancer, only a new connection can reach another node.
		w.Header().Set("Connection", "close")
	}
	writeJSON(w, r.status, struct {
		Error string `json:"error"`
		Code  string `json:"code"`
	}{r.text, r.code})
}

// shorten cuts a game's text to maxReason, between characters.
func shorten(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxReason)], "")
}
