package login

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
)

// fakeProvider is an HTTP transport that answers in memory. It is down until it is given a handler.
type fakeProvider struct {
	handler atomic.Pointer[http.HandlerFunc]
	fetches atomic.Int32
}

func (p *fakeProvider) RoundTrip(r *http.Request) (*http.Response, error) {
	p.fetches.Add(1)
	handler := p.handler.Load()
	if handler == nil {
		return nil, errors.New("connection refused")
	}
	w := httptest.NewRecorder()
	(*handler)(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func (p *fakeProvider) serve(handler http.HandlerFunc) { p.handler.Store(&handler) }

func (p *fakeProvider) publish(keys ...string) {
	p.serve(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(50 * time.Millisecond)
		fmt.Fprintf(w, `{"keys":[%s]}`, strings.Join(keys, ","))
	})
}

func (p *fakeProvider) start(t *testing.T) node {
	t.Helper()
	return start(t, Config{Transport: p, Options: Options{JWKSURL: "https://id.test/keys?key=hunter2", JWTIssuer: "studio", JWTAudience: "game"}})
}

func (s signer) jwk(t *testing.T, use jwkset.USE) string {
	t.Helper()
	_, shared := s.key.([]byte)
	key, err := jwkset.NewJWKFromKey(s.key, jwkset.JWKOptions{
		Marshal:  jwkset.JWKMarshalOptions{Private: shared},
		Metadata: jwkset.JWKMetadataOptions{KID: s.id, USE: use},
	})
	if err != nil {
		t.Fatal(err)
	}
	text, _ := json.Marshal(key.Marshal())
	return string(text)
}

func newSigner(id string) signer {
	_, key, _ := ed25519.GenerateKey(nil)
	return signer{jwt.SigningMethodEdDSA, key, id}
}

func TestOnlyPublishedSigningKeysAreAccepted(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	ecKey, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rs, es, ed := signer{jwt.SigningMethodRS256, rsaKey, "rs"}, signer{jwt.SigningMethodES256, ecKey, "es"}, newSigner("ed")
	forEncryption, shared := newSigner("enc"), signer{jwt.SigningMethodHS256, []byte(secret), "hs"}
	synctest.Test(t, func(t *testing.T) {
		var p fakeProvider
		p.publish(`{"kty":"future"}`, rs.jwk(t, "sig"), es.jwk(t, ""), ed.jwk(t, "sig"), forEncryption.jwk(t, "enc"), shared.jwk(t, "sig"))
		n := p.start(t)
		for _, s := range []signer{rs, es, ed, {ed.method, ed.key, ""}} {
			n.withToken(s.sign(t, nil), "ada").expect(t, 200, "")
		}
		publicAsSecret := signer{jwt.SigningMethodHS256, []byte(ed.key.(ed25519.PrivateKey)[32:]), "ed"}
		for _, s := range []signer{newSigner("ed"), newSigner(""), forEncryption, shared, publicAsSecret} {
			n.withToken(s.sign(t, nil), "ada").expect(t, 401, "bad_token")
		}
		n.withToken(rs.sign(t, jwt.MapClaims{"aud": "site"}), "ada").expect(t, 401, "bad_token")
	})
}

func TestLoginsOutliveTheProvidersOutages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p fakeProvider
		key, n := newSigner("1"), p.start(t)
		n.withToken(key.sign(t, nil), "ada").expect(t, 503, "auth_unavailable")

		p.publish(key.jwk(t, ""))
		time.Sleep(fetchSpacing)
		n.withToken(key.sign(t, nil), "ada").expect(t, 200, "")

		p.handler.Store(nil)
		time.Sleep(time.Hour)
		n.withToken(key.sign(t, nil), "ada").expect(t, 200, "")
		n.withToken(newSigner("2").sign(t, nil), "ada").expect(t, 503, "auth_unavailable")

		n.Close()
		if log := n.log.String(); strings.Count(log, "[WARN]") != 2 || strings.Contains(log, "hunter2") {
			t.Errorf("want a warning for each outage, without the URL's query, in %s", log)
		}
	})
}

func TestNewKeyWorksAtOnceAndAWithdrawnOneSoonStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p fakeProvider
		old, next := newSigner("1"), newSigner("2")
		p.publish(old.jwk(t, ""))
		n := p.start(t)
		time.Sleep(time.Minute)

		p.publish(old.jwk(t, ""), next.jwk(t, ""))
		var players sync.WaitGroup
		for range 20 {
			players.Go(func() { n.withToken(next.sign(t, nil), "ada").expect(t, 200, "") })
		}
		players.Wait()
		if p.fetches.Load() != 2 {
			t.Errorf("fetched %d times, want 2", p.fetches.Load())
		}

		p.publish(next.jwk(t, ""))
		time.Sleep(refreshInterval + time.Second)
		n.withToken(old.sign(t, nil), "ada").expect(t, 401, "bad_token")
	})
}

func TestUnknownKeysCannotHammerTheProvider(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p fakeProvider
		p.publish(newSigner("1").jwk(t, ""))
		n, stranger, began := p.start(t), newSigner(""), time.Now()
		for i := range 300 {
			stranger.id = fmt.Sprint("unknown", i)
			n.withToken(stranger.sign(t, nil), "ada").expect(t, 401, "bad_token")
			time.Sleep(100 * time.Millisecond)
		}
		if most := 1 + int32(time.Since(began)/fetchSpacing); p.fetches.Load() > most {
			t.Errorf("fetched %d times, want at most %d", p.fetches.Load(), most)
		}
	})
}

func TestBadAnswerFromTheProviderIsNamedInTheLog(t *testing.T) {
	key := newSigner("1")
	text := func(body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) }
	}
	for want, handler := range map[string]http.HandlerFunc{
		"status 404":  http.NotFound,
		"not a JWKS":  text(`{"jwks_uri":"https://id.test/jwks"}`),
		"has no RSA":  text(`{"keys":[]}`),
		"has 65 keys": text(`{"keys":[` + strings.Repeat("{},", maxKeys) + key.jwk(t, "") + `]}`),
		"is over":     text(`{"keys":[` + key.jwk(t, "") + `]}` + strings.Repeat(" ", maxKeySet)),
		"plain HTTP":  http.RedirectHandler("http://id.test/keys", http.StatusFound).ServeHTTP,
		"more than 3": http.RedirectHandler("https://id.test/keys", http.StatusFound).ServeHTTP,
		"no answer":   func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
	} {
		synctest.Test(t, func(t *testing.T) {
			var p fakeProvider
			p.serve(handler)
			n := p.start(t)
			n.withToken(key.sign(t, nil), "ada").expect(t, 503, "auth_unavailable")
			if n.Close(); !strings.Contains(n.log.String(), want) {
				t.Errorf("want %q in %s", want, n.log)
			}
		})
	}
}

func FuzzKeySet(f *testing.F) {
	f.Add([]byte(`{"keys":[{"kty":"OKP","crv":"Ed25519","x":"` + strings.Repeat("A", 43) + `"},{"kty":"RSA","n":"AQAB","e":"AQAB"}]}`))
	f.Fuzz(func(t *testing.T, body []byte) {
		if keys, err := parseKeySet(t.Context(), body); (keys == nil) == (err == nil) {
			t.Errorf("got %v, %v", keys, err)
		}
	})
}
