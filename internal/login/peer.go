package login

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
)

// ClientAddress returns the address that a request came from. A proxy appends its own peer to
// X-Forwarded-For, so that is the last entry that is not a trusted proxy: anything before it is
// the client's invention.
func (o *Options) ClientAddress(r *http.Request) netip.Addr {
	addr := parseAddress(r.RemoteAddr)
	if !o.trusts(addr) {
		return addr
	}
	hops := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for range maxProxyHops {
		comma := strings.LastIndexByte(hops, ',')
		hop := parseAddress(strings.TrimSpace(hops[comma+1:]))
		if !hop.IsValid() {
			break
		}
		if addr, hops = hop, hops[:max(0, comma)]; !o.trusts(addr) {
			break
		}
	}
	return addr
}

func (o *Options) trusts(addr netip.Addr) bool {
	return slices.ContainsFunc(o.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// parseAddress takes an address with or without a port, and gives the zero Addr for anything else.
func parseAddress(text string) netip.Addr {
	if host, _, err := net.SplitHostPort(text); err == nil {
		text = host
	}
	addr, _ := netip.ParseAddr(strings.Trim(text, "[]"))
	return addr.Unmap().WithZone("")
}

// allowsOrigin reports whether a page from origin may log in at host.
func (o *Options) allowsOrigin(origin, host string) bool {
	u, err := url.Parse(strings.ToLower(origin))
	if err != nil {
		return false
	}
	return u.Host != "" && strings.EqualFold(u.Host, host) || slices.ContainsFunc(o.Origins, func(pattern string) bool {
		target := u.Host
		if strings.Contains(pattern, "://") {
			target = u.Scheme + "://" + u.Host
		}
		matched, _ := path.Match(strings.ToLower(pattern), target)
		return matched
	})
}

// dialable replaces each wildcard host, as in "0.0.0.0:7777", with the host by which the client
// reached this node.
func dialable(addresses []string, requestHost string) []string {
	reached := (&url.URL{Host: requestHost}).Hostname()
	result := make([]string, 0, len(addresses))
	for _, address := range addresses {
		host, port, err := net.SplitHostPort(address)
		if err == nil && reached != "" && (host == "" || parseAddress(host).IsUnspecified()) {
			address = net.JoinHostPort(reached, port)
		}
		if !slices.Contains(result, address) {
			result = append(result, address)
		}
	}
	return result
}
