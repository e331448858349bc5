package login

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"github.com/hashicorp/go-hclog"
)

// provider keeps a copy of an identity provider's public keys. One goroutine does all the fetching,
// so no number of tokens can make it ask more than once in fetchSpacing. The last good copy serves
// for as long as the provider is down.
//
// keyfunc's own fetcher is not used: it holds up start-up, reads an answer of any size, and does not
// let a caller tell an outage from a bad token.
type provider struct {
	url    string
	client *http.Client
	logger hclog.Logger

	latest  atomic.Pointer[keySet]
	wanted  chan struct{} // asks for an early fetch
	stop    context.CancelFunc
	stopped chan struct{}
}

// keySet is what is known after a fetch. It is immutable.
type keySet struct {
	keys     keyfunc.Keyfunc // nil until a fetch has worked
	failed   bool
	at       time.Time
	replaced chan struct{} // closed when there is a newer keySet
}

func startProvider(address string, transport http.RoundTripper, logger hclog.Logger) *provider {
	ctx, stop := context.WithCancel(context.Background())
	p := &provider{
		url:     address,
		client:  &http.Client{Transport: transport, CheckRedirect: checkRedirect},
		logger:  logger,
		wanted:  make(chan struct{}, 1),
		stop:    stop,
		stopped: make(chan struct{}),
	}
	p.latest.Store(&keySet{failed: true, replaced: make(chan struct{})})
	go p.run(ctx)
	return p
}

func (p *provider) close() {
	p.stop()
	<-p.stopped
}

// key finds the key that a token names. An unknown one may be new, so it is worth a fetch.
func (p *provider) key(ctx context.Context, token *jwt.Token) (any, error) {
	set := p.latest.Load()
	key, err := set.find(token)
	if !errors.Is(err, jwkset.ErrKeyNotFound) || time.Since(set.at) < fetchSpacing {
		return key, err
	}
	select {
	case p.wanted <- struct{}{}:
	default:
	}
	select {
	case <-set.replaced:
		return p.latest.Load().find(token)
	case <-p.stopped:
		return nil, ErrUnavailable
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *keySet) find(token *jwt.Token) (key any, err error) {
	err = jwkset.ErrKeyNotFound
	if s.keys != nil {
		key, err = s.keys.Keyfunc(token)
	}
	if s.failed && errors.Is(err, jwkset.ErrKeyNotFound) {
		return nil, errors.Join(err, ErrUnavailable) // The provider may have that key.
	}
	return key, err
}

func (p *provider) run(ctx context.Context) {
	defer close(p.stopped)
	for ctx.Err() == nil {
		worked := p.refresh(ctx)
		select {
		case <-time.After(fetchSpacing):
		case <-ctx.Done():
		}
		if worked {
			select {
			case <-time.After(refreshInterval - fetchSpacing):
			case <-p.wanted:
			case <-ctx.Done():
			}
		}
	}
}

// refresh logs only the start and the end of an outage.
func (p *provider) refresh(ctx context.Context) (worked bool) {
	old := p.latest.Load()
	wasDown := old.failed && !old.at.IsZero()
	fetched, err := p.fetch(ctx)
	if err != nil {
		fetched = old.keys
		if !wasDown && ctx.Err() == nil {
			p.logger.Warn("cannot fetch the keys at --jwks-url; trying again, and meanwhile accepting only tokens whose key is known", "error", err)
		}
	} else if wasDown {
		p.logger.Info("fetched the keys at --jwks-url")
	}
	select {
	case <-p.wanted: // This fetch has answered it.
	default:
	}
	p.latest.Store(&keySet{keys: fetched, failed: err != nil, at: time.Now(), replaced: make(chan struct{})})
	close(old.replaced)
	return err == nil
}

func (p *provider) fetch(ctx context.Context) (keyfunc.Keyfunc, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url, nil)
	if err != nil {
		return nil, withoutURL(err)
	}
	request.Close = true // The next fetch is minutes away.
	response, err := p.client.Do(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("no answer came in %v", fetchTimeout)
	}
	if err != nil {
		return nil, withoutURL(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the answer has status %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxKeySet+1))
	if err != nil {
		return nil, err
	}
	return parseKeySet(ctx, body)
}

// parseKeySet skips keys that it cannot use, so that one of a new kind does not hide the others.
func parseKeySet(ctx context.Context, body []byte) (keyfunc.Keyfunc, error) {
	if len(body) > maxKeySet {
		return nil, fmt.Errorf("the answer is over %d bytes", maxKeySet)
	}
	var set struct{ Keys []json.RawMessage }
	if err := json.Unmarshal(body, &set); err != nil || set.Keys == nil {
		return nil, errors.New("the answer is not a JWKS: use the jwks_uri from the provider's OpenID configuration")
	}
	if len(set.Keys) > maxKeys {
		return nil, fmt.Errorf("the answer has %d keys, and at most %d are taken", len(set.Keys), maxKeys)
	}
	var usable []jwkset.JWK
	for _, raw := range set.Keys {
		key, err := jwkset.NewJWKFromRawJSON(raw, jwkset.JWKMarshalOptions{}, jwkset.JWKValidateOptions{})
		if err == nil && key.Marshal().USE != jwkset.UseEnc {
			usable = append(usable, key)
		}
	}
	if len(usable) == 0 {
		return nil, errors.New("the answer has no RSA, ECDSA or Ed25519 key for signatures")
	}
	storage := jwkset.NewMemoryStorage()
	if err := storage.KeyReplaceAll(ctx, usable); err != nil {
		return nil, err
	}
	return keyfunc.New(keyfunc.Options{Storage: storage})
}

func checkRedirect(next *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	}
	if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("it redirects from HTTPS to plain HTTP")
	}
	return nil
}

// withoutURL drops the URL from an HTTP client's error, as its query may hold a credential.
func withoutURL(err error) error {
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		return urlErr.Err
	}
	return err
}
