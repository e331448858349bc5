package node

import (
	"net"
	"net/url"
	"slices"
)

// withLocalOrigins lets the pages of this machine reach a node that only this machine can reach.
// A page that one such node has served can then resume at another, which has a different port.
func withLocalOrigins(origins []string, advertised string) []string {
	address, err := url.Parse(advertised)
	if err != nil || address.Hostname() != "localhost" && !net.ParseIP(address.Hostname()).IsLoopback() {
		return origins
	}
	return slices.Concat(origins, []string{"127.0.0.1:*", "localhost:*", `\[::1\]:*`})
}
