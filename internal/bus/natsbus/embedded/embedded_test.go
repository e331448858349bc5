package embedded

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
)

func TestStartSaysWhyItCannot(t *testing.T) {
	first, err := Start("127.0.0.1:0", t.TempDir(), hclog.NewNullLogger())
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ listen, dir, want string }{
		{strings.TrimPrefix(first.URL(), "nats://"), t.TempDir(), "choose another --nats-listen"},
		{"127.0.0.1", t.TempDir(), "write HOST:PORT"},
		{"127.0.0.1:65536", t.TempDir(), "write HOST:PORT"},
		{"127.0.0.1:0", notAFolder, "in " + notAFolder},
	} {
		if _, err := Start(test.listen, test.dir, hclog.NewNullLogger()); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("on %s: got %v, want %q", test.listen, err, test.want)
		}
	}
}
