package cluster

import (
	"crypto/rand"
	"strings"

	"github.com/waystone-engine/waystone/internal/bus"
)

// newAddress names one incarnation, so that a restarted node gets none of the last one's mail. Its
// 60 random bits need only differ from that node's other lives.
func newAddress(name string) string { return name + "@" + strings.ToLower(rand.Text()[:12]) }

// isAddress says whether an address is safe as a token of a subject.
func isAddress(address string) bool {
	name, incarnation, _ := strings.Cut(address, "@")
	return bus.CheckName("node", name) == nil && bus.CheckName("incarnation", incarnation) == nil
}
