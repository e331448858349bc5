package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/waystone-engine/waystone/internal/keys"
)

// The source of keys fixes the family of algorithms. If a token could choose, it could have a public
// key used as a shared secret.
var (
	secretAlgorithms = []string{"HS256", "HS384", "HS512"}
	publicAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

// verifier turns a JWT into the account that is its subject.
type verifier struct {
	parser *jwt.Parser
	key    func(context.Context, *jwt.Token) (any, error)
}

func newParser(o Options, algorithms []string) *jwt.Parser {
	return jwt.NewParser(
		jwt.WithValidMethods(algorithms),
		jwt.WithIssuer(o.JWTIssuer),
		jwt.WithAudience(o.JWTAudience),
		jwt.WithExpirationRequired(),
		jwt.WithLeeway(providerSkew),
	)
}

func newSecretVerifier(o Options) (*verifier, error) {
	secret, err := readSecret(o.JWTSecretFile)
	if err != nil {
		return nil, fmt.Errorf("--jwt-secret-file: %w", err)
	}
	return &verifier{
		parser: newParser(o, secretAlgorithms),
		key:    func(context.Context, *jwt.Token) (any, error) { return secret, nil },
	}, nil
}

// readSecret's errors leave out the path, in case the secret itself was given as one.
func readSecret(path string) ([]byte, error) {
	var data []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxSecretFile+1))
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%w: name a readable file that holds the secret", err)
	}
	switch secret := strings.TrimSpace(keys.Text(data)); {
	case len(data) > maxSecretFile:
		return nil, fmt.Errorf("the file is over %d bytes: it should hold the secret alone", maxSecretFile)
	case strings.Contains(secret, "-----BEGIN"), strings.Contains(secret, `"kty"`):
		return nil, errors.New("the file holds a PEM or JSON key, not a shared secret: publish a public key as a JWKS, and use --jwks-url")
	case len(secret) < minSecret:
		return nil, fmt.Errorf("the secret has %d bytes, few enough to guess: use at least %d", len(secret), minSecret)
	default:
		return []byte(secret), nil
	}
}

func (v *verifier) account(ctx context.Context, token string) (string, *refusal) {
	var claims jwt.RegisteredClaims
	_, err := v.parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) { return v.key(ctx, t) })
	if err != nil {
		return "", explainToken(err)
	}
	if claims.Subject == "" {
		return "", badToken.because("the token names no account: it needs a sub claim")
	}
	return claims.Subject, nil
}

// explainToken uses fixed words, because the library's errors quote parts of the token.
func explainToken(err error) *refusal {
	if r := failure(err); r != nil {
		return r
	}
	switch {
	case errors.Is(err, jwt.ErrTokenMalformed):
		return badToken.because("the token is not a JWT: send it exactly as the identity provider issued it")
	case errors.Is(err, jwt.ErrTokenInvalidIssuer):
		return badToken.because("the token is from another issuer: its iss must equal the server's --jwt-issuer")
	case errors.Is(err, jwt.ErrTokenInvalidAudience):
		return badToken.because("the token is for another audience: its aud must include the server's --jwt-audience")
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return badToken.because("the token lacks a claim: it needs iss, aud and exp")
	case errors.Is(err, jwt.ErrTokenExpired):
		return expiredToken.because("the token has expired: get a new one")
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return badToken.because("the token is not valid yet: check the clocks of the server and the identity provider")
	default:
		return badToken.because("the token is not signed with a key and an algorithm that this server accepts: get a new one")
	}
}
