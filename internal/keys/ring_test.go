package keys

import (
	"encoding/base64"
	"encoding/hex"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	first  = "fbff0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e"
	second = "202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f"
)

func TestKeyFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	plain := first + "\n" + second + "\n"
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, bom).NewEncoder().String(plain)
		return text
	}
	raw, _ := hex.DecodeString(first)
	want := ringOf(t, plain).IDs()
	for name, text := range map[string]string{
		"CRLF":               first + "\r\n" + second + "\r\n",
		"CR":                 first + "\r" + second,
		"byte order marks":   "\uFEFF" + first + "\n\uFEFF" + second,
		"UTF-16LE":           utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":           utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16LE, unmarked": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE, unmarked": utf16(unicode.BigEndian, unicode.IgnoreBOM),
		"spaces":             "\n \t" + first + "\u00a0\u200b\n\n" + second + "  \n\x1a",
		"comments":           "# cl\xe9s\n" + first + " # new\n#" + Generate() + "\n" + second,
		"quotes":             `"` + first + "\"\n\u2018" + second + "\u2019",
		"upper case":         strings.ToUpper(plain),
		"a repeat":           plain + first,
		"base64":             base64.StdEncoding.EncodeToString(raw) + "\n" + second,
		"base64 for URLs":    base64.RawURLEncoding.EncodeToString(raw) + "\n" + second,
	} {
		if r, err := Parse([]byte(text)); err != nil || !slices.Equal(r.IDs(), want) {
			t.Errorf("%s: other keys were read, or %v", name, err)
		}
	}
}

func TestBadKeyFileIsExplainedWithoutQuotingIt(t *testing.T) {
	tooMany := []string{first}
	for range maxKeys {
		tooMany = append(tooMany, Generate())
	}
	for text, want := range map[string]string{
		"":                                   "no key",
		"# " + first:                         "no key",
		second + "\r\n" + first[:63]:         "line 2 (63 characters)",
		first[:43]:                           "line 1",
		first + second:                       "line 1",
		first + " " + second:                 "line 1",
		"key=" + first:                       "line 1",
		strings.Join(tooMany, "\n"):          "more than 16",
		first + strings.Repeat(" ", maxFile): "over 65536 bytes",
	} {
		_, err := Parse([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), first[:8]) {
			t.Errorf("%.70q: got %v, want %q", text, err, want)
		}
	}
}

func TestKeyGivenAsAPathIsNotEchoed(t *testing.T) {
	if _, err := Load(first); err == nil || strings.Contains(err.Error(), first) {
		t.Errorf("got %v", err)
	}
}

func TestReloadTakesNewKeysAndSurvivesABadFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key")
	write := func(text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(first)
	r, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for i, step := range []struct {
		text, holds    string
		changed, fails bool
	}{
		{text: first + " # same", holds: first},
		{text: first + "\n" + second, holds: first + "\n" + second, changed: true},
		{text: second + "\n" + first[:10], holds: first + "\n" + second, fails: true},
		{text: "", holds: first + "\n" + second, fails: true},
		{text: second + "\n" + first, holds: second + "\n" + first, changed: true},
	} {
		write(step.text)
		changed, err := r.Reload()
		if changed != step.changed || (err != nil) != step.fails || !slices.Equal(r.IDs(), ringOf(t, step.holds).IDs()) {
			t.Errorf("step %d: changed is %v, the error %v, and the keys %v", i, changed, err, r.IDs())
		}
	}
}

func TestRacingCreatorsAgreeOnOnePrivateKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data", "key")
	ids := make([]string, 8)
	var wg sync.WaitGroup
	for i := range ids {
		wg.Go(func() {
			r, err := LoadOrCreate(path)
			if err != nil {
				t.Error(err)
				return
			}
			ids[i] = r.IDs()[0]
		})
	}
	wg.Wait()
	if distinct := slices.Compact(ids); len(distinct) != 1 {
		t.Errorf("got keys %v", distinct)
	}
	if files, err := os.ReadDir(filepath.Dir(path)); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("# keys\r\n" + first + "\r\n" + second))
	f.Add([]byte("\xff\xfea\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Parse(data)
		if err != nil {
			return
		}
		sealed, _ := r.Issue(Ticket{Expires: now})
		if _, err := r.Open(sealed, now); err != nil {
			t.Errorf("a ring cannot open its own ticket: %v", err)
		}
	})
}
