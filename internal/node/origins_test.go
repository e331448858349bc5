package node

import (
	"path"
	"slices"
	"testing"
)

func TestOnlyALoopbackNodeTrustsLocalPages(t *testing.T) {
	for _, c := range []struct {
		node, page string
		want       bool
	}{
		{"http://127.0.0.1:7790", "127.0.0.1:7780", true},
		{"http://localhost:7790", "[::1]:7780", true},
		{"http://[::1]:7790", "localhost:5173", true},
		{"http://127.0.0.1:7790", "localhost.example.com:80", false},
		{"http://0.0.0.0:7780", "127.0.0.1:7780", false},
		{"https://play.example.com", "localhost:7780", false},
	} {
		matches := func(pattern string) bool { ok, _ := path.Match(pattern, c.page); return ok }
		if got := slices.ContainsFunc(withLocalOrigins(nil, c.node), matches); got != c.want {
			t.Errorf("a node at %s trusts %s: %v, want %v", c.node, c.page, got, c.want)
		}
	}
}
