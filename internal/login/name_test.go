package login

import (
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/waystone-engine/waystone/internal/seeded"
)

func TestNamesOfAnyScriptWork(t *testing.T) {
	for _, name := range []string{"bot-0", "7", "O'Brien Jr.", "a_b", "Ægir", "勇者", "Игрок", "अर्जुन", "محمد", "สมชาย", strings.Repeat("𠀀", 32)} {
		if got, err := normaliseName(name); err != nil || got != name {
			t.Errorf("%q: got %q, %v", name, got, err)
		}
	}
	if got, err := normaliseName(strings.Repeat("e\u0301", 32)); err != nil || got != strings.Repeat("é", 32) {
		t.Errorf("decomposed letters gave %q, %v", got, err)
	}
}

func TestOtherNamesAreRefusedWithTheCause(t *testing.T) {
	for name, want := range map[string]string{
		"": "0 characters", strings.Repeat("a", 33): "33 characters",
		"acct:ada": "U+003A", "a/b": "U+002F", "a*": "U+002A", "a>": "U+003E", `a"`: "U+0022", "a%": "U+0025",
		"a\nb": "U+000A", "a\x00": "U+0000", "a\xff": "U+FFFD", "a\u00a0b": "U+00A0",
		"a\u202e": "U+202E", "a\u200b": "U+200B", "a\u3164": "U+3164", "a\ufe0f": "U+FE0F",
		" a": "stray space", "a ": "stray space", "a  b": "stray space",
		"\u0301a": "starts with the mark", "..": "no letter or digit",
	} {
		if _, err := normaliseName(name); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
}

func TestCharacterIDBelongsToOneAccountAndNoGuest(t *testing.T) {
	seeded.Check(t, func(t *rapid.T) {
		account := rapid.StringMatching(`[a3A:%/+ |é]{1,12}`).Draw(t, "account")
		id, err := characterID(account, "ada")
		escaped, name, _ := strings.Cut(id, ":")
		if got, _ := url.QueryUnescape(escaped); err != nil || got != account || name != "ada" || strings.Contains(id, "/") {
			t.Fatalf("got %q, %v", id, err)
		}
		if _, err := normaliseName(id); err == nil {
			t.Fatalf("a guest could be named %q", id)
		}
	})
}

func TestCharacterIDIsBoundedText(t *testing.T) {
	for account, ok := range map[string]bool{strings.Repeat("a", 252): true, strings.Repeat("a", 253): false, "a\xff": false, "a\x00": false} {
		if _, err := characterID(account, "ada"); (err == nil) != ok {
			t.Errorf("%q: got %v", account, err)
		}
	}
}

func FuzzName(f *testing.F) {
	f.Add("Zoe\u0308 d'Arc")
	f.Fuzz(func(t *testing.T, typed string) {
		name, err := normaliseName(typed)
		if err != nil {
			return
		}
		if again, err := normaliseName(name); err != nil || again != name || len(name) > maxCharacterID || strings.ContainsAny(name, ":/*>\"\n") {
			t.Errorf("%q became %q, and then %q, %v", typed, name, again, err)
		}
	})
}
