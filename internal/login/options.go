package login

import (
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"strings"
	"unicode"
)

// Options is what an operator decides about logins. The zero value lets nobody in, at the default
// rates.
type Options struct {
	// Guests lets anyone log in under any name.
	Guests bool

	// JWKSURL or JWTSecretFile turns on JWTs, which must then match JWTIssuer and JWTAudience.
	JWKSURL, JWTSecretFile string
	JWTIssuer, JWTAudience string

	// Origins are the pages, besides the node's own, from which a browser may log in. Each is a
	// pattern for path.Match, for a host or for "scheme://host", as the WebSocket library takes them.
	Origins []string
	// TrustedProxies are the peers whose X-Forwarded-For is believed.
	TrustedProxies []netip.Prefix

	// Rate and AddressRate are logins a second, for the node and for one address. 0 is the default.
	Rate, AddressRate float64
}

// Register adds a flag for each option.
func (o *Options) Register(flags *flag.FlagSet) {
	flags.BoolVar(&o.Guests, "guests", o.Guests, "let anyone log in under any name (default: only with the embedded NATS, on loopback)")
	flags.StringVar(&o.JWKSURL, "jwks-url", o.JWKSURL, "accept JWTs signed with the public keys at this `URL`")
	flags.StringVar(&o.JWTSecretFile, "jwt-secret-file", o.JWTSecretFile, "accept JWTs signed with the shared secret in this `FILE`")
	flags.StringVar(&o.JWTIssuer, "jwt-issuer", o.JWTIssuer, "the `ISSUER` (iss) that a JWT must have")
	flags.StringVar(&o.JWTAudience, "jwt-audience", o.JWTAudience, "the `AUDIENCE` (aud) that a JWT must have")
	flags.Func("origins", "a comma-separated `LIST` of other sites whose pages may connect, such as https://play.example.com or *.example.com", each(o.addOrigin))
	flags.Func("trusted-proxies", "a comma-separated `LIST` of addresses or CIDR ranges whose X-Forwarded-For is believed", each(o.addProxy))
	flags.Float64Var(&o.Rate, "login-rate", orDefault(o.Rate, defaultRate), "allow `N` logins a second on this node")
	flags.Float64Var(&o.AddressRate, "login-rate-per-address", orDefault(o.AddressRate, defaultAddressRate), "allow `N` logins a second from one IPv4 address or IPv6 /64")
}

func each(add func(item string) error) func(list string) error {
	return func(list string) error {
		for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
			if err := add(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func orDefault(rate, fallback float64) float64 {
	if rate == 0 {
		return fallback
	}
	return rate
}

func (o *Options) addOrigin(pattern string) error {
	pattern = strings.TrimSuffix(pattern, "/")
	host := pattern
	if _, rest, ok := strings.Cut(pattern, "://"); ok {
		host = rest
	}
	// The brackets of an IPv6 address are not a character class.
	pattern = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(pattern)
	if _, err := path.Match(pattern, ""); err != nil || host == "" || strings.Contains(host, "/") {
		return fmt.Errorf("%q is not an origin: use a site with no path, such as https://play.example.com", pattern)
	}
	o.Origins = append(o.Origins, pattern)
	return nil
}

func (o *Options) addProxy(text string) error {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		addr, err := netip.ParseAddr(text)
		if err != nil {
			return fmt.Errorf("%q is not an address or a range: use the form 10.0.0.7 or 10.0.0.0/8", text)
		}
		prefix = netip.PrefixFrom(addr.Unmap(), addr.Unmap().BitLen())
	}
	o.TrustedProxies = append(o.TrustedProxies, prefix)
	return nil
}

func (o *Options) usesJWT() bool {
	return o.JWKSURL != "" || o.JWTSecretFile != ""
}

func (o *Options) validate() error {
	isRate := func(rate float64) bool { return rate >= 0 && rate <= maxRate } // NaN is neither.
	switch {
	case !isRate(o.Rate):
		return fmt.Errorf("--login-rate is %v: use a positive number up to %d", o.Rate, maxRate)
	case !isRate(o.AddressRate):
		return fmt.Errorf("--login-rate-per-address is %v: use a positive number up to %d", o.AddressRate, maxRate)
	case o.JWKSURL != "" && o.JWTSecretFile != "":
		return errors.New("both --jwks-url and --jwt-secret-file are set: choose one")
	case o.usesJWT() && (o.JWTIssuer == "" || o.JWTAudience == ""):
		return errors.New("set both --jwt-issuer and --jwt-audience, or a token meant for another service would log in here")
	case !o.usesJWT() && (o.JWTIssuer != "" || o.JWTAudience != ""):
		return errors.New("--jwt-issuer and --jwt-audience need keys to check tokens with: set --jwks-url or --jwt-secret-file")
	case o.JWKSURL != "" && !isWebURL(o.JWKSURL):
		return errors.New("--jwks-url is not a web address: use the form https://id.example.com/.well-known/jwks.json")
	}
	return nil
}

func isWebURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "https" || u.Scheme == "http")
}
