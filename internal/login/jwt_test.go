package login

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const secret = "a shared secret of thirty-two bytes"

func secretFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// signer stands in for the identity provider's signing key.
type signer struct {
	method jwt.SigningMethod
	key    any
	id     string
}

// sign returns a good token, but for the changes. A nil removes a claim.
func (s signer) sign(t *testing.T, changes jwt.MapClaims) string {
	t.Helper()
	claims := jwt.MapClaims{"iss": "studio", "aud": []string{"site", "game"}, "sub": "auth|7", "exp": in(time.Hour)}
	for name, value := range changes {
		if claims[name] = value; value == nil {
			delete(claims, name)
		}
	}
	token := jwt.NewWithClaims(s.method, claims)
	if s.id != "" {
		token.Header["kid"] = s.id
	}
	signed, err := token.SignedString(s.key)
	if err != nil {
		t.Error(err)
	}
	return signed
}

func in(d time.Duration) int64 { return time.Now().Add(d).Unix() }

func secretOptions(path string) Options {
	return Options{JWTSecretFile: path, JWTIssuer: "studio", JWTAudience: "game"}
}

func TestEveryClaimOfATokenIsChecked(t *testing.T) {
	n := start(t, Config{Options: secretOptions(secretFile(t, "\uFEFF "+secret+"\r\n"))})
	studio := signer{method: jwt.SigningMethodHS256, key: []byte(secret)}
	for _, name := range []string{"ada", "bob"} {
		if a := n.withToken(studio.sign(t, jwt.MapClaims{"nbf": in(20 * time.Second)}), name).expect(t, 200, ""); a.Character != "auth%7C7:"+name {
			t.Errorf("the character is %q", a.Character)
		}
	}
	n.withToken(studio.sign(t, nil), "other:ada").expect(t, 400, "bad_name")
	n.withToken(studio.sign(t, jwt.MapClaims{"exp": in(-time.Minute)}), "ada").expect(t, 401, "expired_token")

	for token, want := range map[string]string{
		studio.sign(t, jwt.MapClaims{"iss": "other"}):                                             "another issuer",
		studio.sign(t, jwt.MapClaims{"aud": "site"}):                                              "another audience",
		studio.sign(t, jwt.MapClaims{"iss": nil}):                                                 "lacks a claim",
		studio.sign(t, jwt.MapClaims{"aud": nil}):                                                 "lacks a claim",
		studio.sign(t, jwt.MapClaims{"exp": nil}):                                                 "lacks a claim",
		studio.sign(t, jwt.MapClaims{"sub": nil}):                                                 "names no account",
		studio.sign(t, jwt.MapClaims{"nbf": in(5 * time.Minute)}):                                 "not valid yet",
		signer{method: jwt.SigningMethodHS256, key: []byte("other")}.sign(t, nil):                 "not signed",
		signer{method: jwt.SigningMethodNone, key: jwt.UnsafeAllowNoneSignatureType}.sign(t, nil): "not signed",
		"hunter2": "not a JWT",
	} {
		a := n.withToken(token, "ada").expect(t, 401, "bad_token")
		if !strings.Contains(a.Error, want) || strings.Contains(a.Error+n.log.String(), token) {
			t.Errorf("got %q, want %q and no token in it or the log", a.Error, want)
		}
	}
}

func TestUnusableSecretStopsTheNodeWithoutBeingShown(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "hunter2"):                   "readable file",
		secretFile(t, "hunter2"+strings.Repeat(" ", 40)):        "has 7 bytes",
		secretFile(t, strings.Repeat("hunter2", maxSecretFile)): "over 4096 bytes",
		secretFile(t, "-----BEGIN PUBLIC KEY-----\nhunter2\n"):  "not a shared secret",
	} {
		if _, err := New(Config{Options: secretOptions(path)}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestJWTFlagsAreNotSilentlyIgnoredForAGameWithItsOwnFunction(t *testing.T) {
	_, err := New(Config{
		Options:      secretOptions(secretFile(t, secret)),
		Authenticate: func(context.Context, string) (string, error) { return "7", nil },
	})
	if err == nil || !strings.Contains(err.Error(), "its own function") {
		t.Errorf("got %v", err)
	}
}
