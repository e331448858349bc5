//go:build unix

package e2e

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/waystone-engine/waystone/client"
	"github.com/waystone-engine/waystone/internal/proctest"
)

func TestAnAccountLogsInWithItsProvidersToken(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	_, stranger, err := ed25519.GenerateKey(nil)
	check(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":"one","x":%q}]}`, base64.RawURLEncoding.EncodeToString(public))
	}))
	defer provider.Close()
	n := proctest.Embedded(t, "--jwks-url", provider.URL, "--jwt-issuer", "studio", "--jwt-audience", "game", "--guests=false", "--log-level", "debug").Nodes[0]
	sign := func(key ed25519.PrivateKey, audience string) string {
		token := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{"iss": "studio", "aud": audience, "sub": "steam:42", "exp": time.Now().Add(time.Hour).Unix()})
		token.Header["kid"] = "one"
		signed, err := token.SignedString(key)
		check(t, err)
		return signed
	}

	token := sign(private, "game")
	player, err := client.Connect(t.Context(), client.Options{URLs: []string{n.URL}, Token: token, Character: "ada"})
	check(t, err)
	if player.Close(); player.Character() != "steam%3A42:ada" {
		t.Errorf("the character is %q", player.Character())
	}
	for name, refused := range map[string]struct {
		options client.Options
		code    string
	}{
		"another key":      {client.Options{Token: sign(stranger, "game"), Character: "ada"}, "bad_token"},
		"another audience": {client.Options{Token: sign(private, "shop"), Character: "ada"}, "bad_token"},
		"a guest":          {client.Options{Guest: "ada"}, "guests_disabled"},
	} {
		refused.options.URLs = []string{n.URL}
		_, err := client.Connect(t.Context(), refused.options)
		if refusal, ok := errors.AsType[*client.LoginError](err); !ok || refusal.Code != refused.code {
			t.Errorf("%s: want %s, got %v", name, refused.code, err)
		}
	}
	n.Stop()
	if header, _, _ := strings.Cut(token, "."); strings.Contains(n.Log(), header) {
		t.Errorf("a token is in the log:\n%s", n.Log())
	}
}
