package bus

import (
	"fmt"
	"strings"
)

// maxName is the longest name in bytes: that of a DNS label, which a node's name is by default.
const maxName = 63

// CheckName says why a name cannot be a token of a subject, a key or part of a bucket's name. What
// the name is of, such as "node", goes into the error.
func CheckName(of, name string) error {
	unsafe := func(r rune) bool {
		return r != '-' && r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, unsafe) {
		return fmt.Errorf("%s name %.80q is not valid: use 1 to %d ASCII letters, digits, '-' or '_'", of, name, maxName)
	}
	return nil
}
